package rescue

import (
	"io/fs"
	"syscall"
	"time"
)

// changeTime returns when a file last changed in any way. Unlike its modification time, that cannot be set back.
func changeTime(info fs.FileInfo) (at time.Time, ok bool) {
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok {
		return at, false
	}
	return time.Unix(stat.Ctim.Unix()), true
}
