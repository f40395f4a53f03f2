package health

import (
	"context"
	"errors"
	"path/filepath"
)

// checkRescue looks at the folder for copies of the files that calls destroy.
func (c *Checker) checkRescue(_ context.Context) ([]Finding, error) {
	f := Finding{Check: "rescue", Code: OK, Path: c.Kept().Outside(c.Place.Worktree).Dir()}
	if !c.Rescue.Keep {
		f.Code, f.Detail, f.Next = "off", "files that a call destroys are not kept", "change rescue.keep in "+c.ConfigPath()
		return []Finding{f}, nil
	}
	if err := probeCache(f.Path); err != nil {
		f.Code, f.Broken = "unwritable", true
		f.Detail = "the cache cannot be written, so deletes of uncommitted files are denied and overwritten ones are not kept: " + err.Error()
		f.Next = "make room or fix the folder's permissions, or set XDG_CACHE_HOME"
	}
	return []Finding{f}, nil
}

func probeCache(dir string) error {
	if dir == "" {
		return errors.New("there is no cache folder")
	}
	for _, name := range [...]string{".", "objects", "calls"} {
		if err := ProbeWrite(filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return nil
}
