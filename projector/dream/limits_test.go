package dream_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/internal/testenv/memorytest"
	"github.com/hookledger/hookledger/projector/dream"
	"github.com/hookledger/hookledger/projector/memory"
)

func TestLimitsOfADream(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes hundreds of records")
	}
	testenv.Ceiling(t, "Rulings in one dream", 500, func(t *testing.T, n int) int {
		r := newRig(t)
		for i := range n {
			r.Home.Record(memory.Add(memory.Proposal{Text: fmt.Sprint("x", i), Type: memory.Fact, Project: memorytest.Project, By: memory.ByModel}))
		}
		r.Now = r.Now.Add(100 * day)
		r.sessions(10)
		before := len(r.Events)
		_, err := r.Run(t.Context(), dream.Request{Now: r.Now})
		r.Must(err)
		return len(r.Events) - before - 1 // the last marks the dream's end
	})
	testenv.Ceiling(t, "Days in memory/Daily/", 90, func(t *testing.T, n int) int {
		r := newRig(t)
		for range n {
			r.Now = r.Now.Add(day)
			r.sessions(1)
		}
		r.Say(squash)
		r.want(force, "")
		days, err := os.ReadDir(filepath.Join(r.ViewDir, "Daily"))
		r.Must(err)
		return len(days)
	})
}
