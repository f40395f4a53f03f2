//go:build !linux && !darwin && !freebsd && !netbsd && !windows

package project

func statInode(string) inode { return inode{} }
