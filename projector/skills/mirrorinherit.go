package skills

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"

	"github.com/hookledger/hookledger/internal/fsx"
)

// InheritMirror takes over another home's copies that are on this machine as that home
// wrote them, as they are when the hosts' folders have moved along with it.
func InheritMirror(ctx context.Context, homeDir, otherDir string) error {
	content, err := fsx.ReadSmall(mirrorListPath(otherDir), maxMirrorFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var other Mirror
	err = json.Unmarshal(content, &other.hashes)
	if err != nil {
		return err
	}
	m, err := OpenMirror(ctx, homeDir)
	if err != nil {
		return err
	}
	defer m.Close()
	for path, hash := range other.hashes {
		if other.intact(path) {
			m.hashes[path] = hash
		}
	}
	return m.save()
}
