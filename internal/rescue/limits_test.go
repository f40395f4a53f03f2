package rescue

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/veto"
)

// sparse makes a file of a size, which takes no room.
func (d *desk) sparse(name string, size int) {
	path := filepath.Join(d.dir, name)
	d.must(os.WriteFile(path, nil, 0o600))
	d.must(os.Truncate(path, int64(size)))
}

// wouldCopy reports whether a loss has files to copy, and no more than may be.
func (d *desk) wouldCopy(loss veto.Loss) bool {
	loss.Path = filepath.Join(d.dir, loss.Path)
	s := newSurvey(d.Keeper, d.dir, normalize.Locate(normalize.LocalFiles{}, d.dir), []veto.Loss{loss})
	s.stopsAtLimit = true
	return s.run(d.Context()) == nil && len(s.files) > 0
}

func TestLimits(t *testing.T) {
	ofSize := func(script, name string, loss veto.Loss) func(*testing.T, int) bool {
		return func(t *testing.T, n int) bool {
			d := newDesk(t, script)
			d.sparse(name, n)
			return d.wouldCopy(loss)
		}
	}
	testenv.Edge(t, "a call", 256_000_000, ofSize("", "f", deletes("f")))
	testenv.Edge(t, "an ignored file", 1<<20, ofSize(committedRepo, ".env", deletes(".env")))
	testenv.Edge(t, "a precaution's size", 32_000_000, ofSize("", "f", overwritesUnknown))
	testenv.Edge(t, "a precaution's entries", 1000, func(t *testing.T, n int) bool {
		d := newDesk(t, "")
		for i := range n {
			d.sparse(fmt.Sprint(i), 0)
		}
		return d.wouldCopy(overwritesUnknown)
	})
	testenv.Edge(t, "a shell's folders", 3, func(t *testing.T, n int) bool {
		d, call := newDesk(t, ""), &adapters.Occurrence{Agent: "hermes", SessionID: "s1"}
		for i := range n {
			d.Enter(call, normalize.Place{}, fmt.Sprint("/", i))
		}
		return slices.Contains(d.Folders(call), "/0")
	})
}
