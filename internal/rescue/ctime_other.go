//go:build !linux && !darwin

package rescue

import (
	"io/fs"
	"time"
)

func changeTime(fs.FileInfo) (at time.Time, ok bool) { return at, false }
