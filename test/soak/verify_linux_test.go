//go:build slow

package soak

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/testenv"
)

var markPattern = regexp.MustCompile(`mark\d+x`)

// copyHome is the home that the file sink fills.
func (s *soak) copyHome() string { return filepath.Join(s.outside, "copy") }

// settle does only what the manual asks for after a kill or a full disk: the
// purge again, and a sync. In particular it repairs nothing.
func (s *soak) settle() {
	s.endBackground()
	s.setClock(0)
	s.env = append(s.env, "HOOKLEDGER_BACKGROUND=0")
	if s.unfinished != nil {
		s.finishPurge(fate{})
	}
	// What is purged must stay so if it fires again. A denial would be noted anew, for allow-once.
	again := slices.DeleteFunc(slices.Clone(s.hosts.firings), func(f *firing) bool { return !f.acknowledged || !f.unique || f.denied || !s.isDoomed(f) })
	for _, f := range again[:min(len(again), 20)] {
		s.fire(f, fate{})
	}
	s.try(fate{}, "sync")
}

func (s *soak) isDoomed(f *firing) bool {
	return slices.ContainsFunc(s.hosts.dooms, func(d *doom) bool { return d.takes(f) })
}

// ask runs a command on a home, and returns what it prints even if it fails.
func (s *soak) ask(home string, args ...string) string {
	e := s.run(fate{}, nil, []string{"HOOKLEDGER_HOME=" + home}, "hookledger", args...)
	if e.status != 0 {
		s.fault("hookledger %s in %s: exit %d: %s%.900s", strings.Join(args, " "), filepath.Base(home), e.status, e.stderr, e.stdout)
	}
	return e.stdout
}

// marks counts the events that have each mark, and holds each session's seq to
// its order. Readers show one event for a key, so check is what finds a line twice.
func (s *soak) marks(home string) map[string]int {
	s.ask(home, "check")
	counts, last := map[string]int{}, envelope.HookEventEnvelope{}
	for line := range strings.Lines(s.ask(home, "events", "--json", "--agent", "claude")) {
		var e envelope.HookEventEnvelope
		s.must(json.Unmarshal([]byte(line), &e))
		if e.SessionID == last.SessionID && e.Origin == last.Origin && e.Seq <= last.Seq {
			s.fault("%s has seq %d after %d in %s", e.SessionID, e.Seq, last.Seq, filepath.Base(home))
		}
		if home == s.home && time.Since(e.CapturedAt).Abs() > 24*time.Hour+*length {
			s.count("event from another day")
		}
		counts[markPattern.FindString(line)]++
		last = e
	}
	return counts
}

// verifyLedger wants each acknowledged event once, any other at most once, and
// no purged one.
func (s *soak) verifyLedger() (stored map[string]int) {
	stored = s.marks(s.home)
	known := 0
	for _, f := range s.hosts.firings {
		n, doomed := stored[f.mark], s.isDoomed(f)
		known += min(n, 1)
		switch {
		case n > 1:
			s.fault("%s is in %s %d times", f.mark, f.session, n)
		case n > 0 && doomed:
			s.fault("%s was purged, and is in %s", f.mark, f.session)
		case n == 0 && !doomed && f.acknowledged:
			s.fault("%s was acknowledged, and is missing from %s", f.mark, f.session)
		case n > 0 && !f.acknowledged:
			s.count("event stored unacknowledged")
		case doomed:
			s.count("event purged")
		}
	}
	if known != len(stored) {
		s.fault("the ledger has %d events that nobody fired", len(stored)-known)
	}
	return stored
}

// verifySinks wants all that the ledger has at each sink, once. They may also
// have what was purged after it left.
func (s *soak) verifySinks(stored map[string]int) {
	consumer := filepath.Join(s.outside, "consumer")
	s.ask(consumer, "consume", "--from", s.stream, "--until-idle")
	for _, home := range []string{consumer, s.copyHome()} {
		arrived := s.marks(home)
		for mark := range stored {
			if arrived[mark] != 1 {
				s.fault("%s has reached the %s %d times", mark, filepath.Base(home), arrived[mark])
			}
		}
	}
}

// verifyErasure wants each purged word in no file of the home.
func (s *soak) verifyErasure() {
	for _, path := range testenv.FilesWith(s.t, s.home, "hush") {
		for _, d := range s.hosts.dooms {
			if d.flag == "--text" && len(testenv.FilesWith(s.t, path, d.value)) > 0 {
				s.fault("%s was purged, and is in %s", d.value, path)
			}
		}
	}
}

// verifyAgainstRebuild wants the same answers from the state that has lived
// through it all as from one made of the ledger alone.
func (s *soak) verifyAgainstRebuild() {
	questions := [][]string{
		{"sessions"}, {"stats"}, {"memory", "list", "--all"}, {"recall", "add a package", "--project", "/projects/parser"},
		{"search", "migration", "--limit", "50"}, {"events", "--agent", "hookledger"},
	}
	for _, f := range s.hosts.firings[max(len(s.hosts.firings)-4, 0):] {
		if f.acknowledged && !s.isDoomed(f) {
			questions = append(questions, []string{"show", f.session})
		}
	}
	answers := func() (all []string) {
		for _, q := range questions {
			all = append(all, s.ask(s.home, append(q, "--json")...))
		}
		return all
	}
	live := answers()
	s.must(os.RemoveAll(filepath.Join(s.home, "state")))
	s.ask(s.home, "rebuild")
	for i, rebuilt := range answers() {
		if diff := cmp.Diff(live[i], rebuilt); diff != "" {
			s.fault("%v differs (-live +rebuilt):\n%s", questions[i], diff)
		}
	}
	if live[0] == "" {
		s.fault("there are no sessions to compare")
	}
}
