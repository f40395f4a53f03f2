package project

import (
	"os"
	"syscall"
	"time"
)

func statInode(path string) inode {
	f, err := os.Open(path)
	if err != nil {
		return inode{}
	}
	defer f.Close()
	var info syscall.ByHandleFileInformation
	if syscall.GetFileInformationByHandle(syscall.Handle(f.Fd()), &info) != nil {
		return inode{}
	}
	return inode{
		number: uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow),
		birth:  time.Unix(0, info.CreationTime.Nanoseconds()),
	}
}
