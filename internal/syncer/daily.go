package syncer

import (
	"os"
	"time"

	"github.com/hookledger/hookledger/internal/fsx"
)

const day = 24 * time.Hour

// A dailyStamp is the file by which a chore that looks at the whole home is done once a day,
// and whenever its setting changes. It holds that setting.
type dailyStamp struct{ path, setting string }

func (s dailyStamp) isDue(now time.Time) bool {
	info, err := os.Stat(s.path)
	if err != nil || now.Sub(info.ModTime()).Abs() >= day {
		return true
	}
	setting, err := fsx.ReadSmall(s.path, 1<<10)
	return err != nil || string(setting) != s.setting
}

func (s dailyStamp) write() error { return fsx.WriteFile(s.path, []byte(s.setting)) }
