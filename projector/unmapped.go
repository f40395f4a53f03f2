package projector

import (
	"sync"

	"github.com/ncruces/go-sqlite3/vfs"
)

// unmappedVFS returns the name of the system's VFS, less memory mapping.
//
// The driver (v0.38.0) tells SQLite that a file can be mapped, and takes that
// back once it finds checksums. It then panics in any checkpoint that follows
// another connection's commit, as when a reader closes just after a sync.
var unmappedVFS = sync.OnceValue(func() string {
	const name = "hookledger-unmapped"
	vfs.Register(name, unmapped{vfs.Find("os").(vfs.VFSFilename)})
	return name
})

type unmapped struct{ vfs.VFSFilename }

// An osFile has what the system's files offer, but for vfs.FileMemoryMapper.
type osFile interface {
	vfs.FileHasMoved
	vfs.FileLockState
	vfs.FilePersistWAL
	vfs.FilePowersafeOverwrite
	vfs.FileSharedMemory
	vfs.FileSizeHint
}

func (u unmapped) OpenFilename(name *vfs.Filename, flags vfs.OpenFlag) (vfs.File, vfs.OpenFlag, error) {
	file, flags, err := u.VFSFilename.OpenFilename(name, flags)
	if f, ok := file.(osFile); ok {
		file = struct{ osFile }{f}
	}
	return file, flags, err
}
