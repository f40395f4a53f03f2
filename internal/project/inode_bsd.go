//go:build darwin || freebsd || netbsd

package project

import (
	"syscall"
	"time"
)

func statInode(path string) inode {
	var stat syscall.Stat_t
	if syscall.Stat(path, &stat) != nil {
		return inode{}
	}
	n := inode{number: stat.Ino}
	if stat.Birthtimespec.Sec > 0 {
		n.birth = time.Unix(stat.Birthtimespec.Unix())
	}
	return n
}
