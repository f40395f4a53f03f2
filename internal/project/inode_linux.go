package project

import (
	"time"

	"golang.org/x/sys/unix"
)

func statInode(path string) inode {
	var stat unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, path, 0, unix.STATX_INO|unix.STATX_BTIME, &stat) != nil {
		return inode{}
	}
	n := inode{number: stat.Ino}
	if stat.Mask&unix.STATX_BTIME != 0 && stat.Btime.Sec > 0 {
		n.birth = time.Unix(stat.Btime.Sec, int64(stat.Btime.Nsec))
	}
	return n
}
