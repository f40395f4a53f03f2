package veto

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
)

func TestFindLooksForLinksInALimitedNumberOfFolders(t *testing.T) {
	testenv.Slow(t)
	testenv.Edge(t, "the folders that find -L enters", 5000, func(t *testing.T, folders int) bool {
		site := lossSite(t)
		for i := range folders - 1 {
			if err := os.MkdirAll(filepath.Join(site.Dir, "many", strconv.Itoa(i)), 0o700); err != nil {
				t.Fatal(err)
			}
		}
		return atRisk(Call{Command: "find -L many -name a -delete", Site: site}) != anyOfTheRepository
	})
}
