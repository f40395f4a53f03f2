package purge_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/taxonomy"
)

const secretPrompt = "the door opens with " + text

func TestAPurgeHoldsAgainstAFork(t *testing.T) {
	testenv.Slow(t)
	for _, by := range []string{"text", "event", "session", "project"} {
		for _, hooked := range []bool{true, false} {
			for _, release := range []bool{false, true} {
				t.Run(fmt.Sprint(by, ", hooks ", hooked, ", first release ", release), func(t *testing.T) {
					t.Parallel()
					m := testenv.New(t)
					c := newChat(m, "s1", hooked).say("first things first").say(secretPrompt).end()
					secret := m.Events("--kind", "prompt.submit")[1]
					value := map[string]string{"text": text, "event": secret.IdempotencyKey, "session": "s1", "project": secret.Project}[by]
					c.fork("early").say("said before the purge")
					newChat(m, "unrelated", false).say("one more thing").say("and another, of other length")
					m.Run("purge", "--"+by, value, "--apply")
					if release {
						asFirstRelease(m)
					}

					late := c.fork("late").say("said after the purge")
					m.Run("import")
					late.compact("The user said " + text)
					m.Run("import")

					wantNowhere(t, m.Home, text)
					wantPrompts(m, "early", "said before the purge")
					wantPrompts(m, "late", "said after the purge")
					wantPrompts(m, "unrelated", "one more thing", "and another, of other length")
				})
			}
		}
	}
}

func TestAForkWithNewIDsAndHooks(t *testing.T) {
	testenv.Slow(t)
	m := testenv.New(t)
	c := newChat(m, "s1", true).say("read the notes", "it says "+text)
	c.compact("The notes say " + text)
	c.end()
	m.Run("purge", "--text", text, "--apply")
	f := c.fork("s2")
	f.transcript = strings.NewReplacer(`"p1`, `"q1`, `"u`+"0", `"v0`).Replace(f.transcript)
	f.hooked = true
	f.fire("SessionStart", object{"source": "resume"})
	f.say("go on")
	f.compact("The notes still say " + text)
	f.end()
	wantNowhere(t, m.Home, text)
	m.Run("import")
	wantNowhere(t, m.Home, text)
	wantPrompts(m, "s2", "go on")
}

func TestTheFirstReleasesPurgeOfAnOutputHoldsAgainstAFork(t *testing.T) {
	testenv.Slow(t)
	m := testenv.New(t)
	c := newChat(m, "s1", true).say("first things first").say("read the notes", "it says "+text).end()
	m.Run("purge", "--text", text, "--apply")
	asFirstRelease(m)
	c.fork("s2").say("go on")
	moved := withHome(m, "moved")
	moved.Run("import")
	moved.Run("import", m.Home)
	m.Run("import")
	for _, home := range []*testenv.Machine{m, moved} {
		wantNowhere(t, home.Home, text)
		wantPrompts(home, "s2", "go on")
	}
}

func TestAForkBringsNoEarlierTurnThatThePurgeCouldNotSee(t *testing.T) {
	testenv.Slow(t)
	m := testenv.New(t)
	c := newChat(m, "s1", false).say("before the hooks: " + text)
	c.hooked = true
	c.say("first things first").say(secretPrompt).end()
	m.Run("purge", "--text", text, "--apply")
	c.fork("s2").say("go on").end()
	wantNowhere(t, m.Home, text)
	wantPrompts(m, "s2", "first things first", "go on")
}

func TestALaterSummaryDoesNotRepeatWhatWasPurged(t *testing.T) {
	testenv.Slow(t)
	m := testenv.New(t)
	c := newChat(m, "s1", true).say(secretPrompt)
	m.Run("purge", "--text", text, "--apply")
	c.say("go on").compact("The user said " + text)
	c.end()
	m.Run("import")
	wantNowhere(t, m.Home, text)
	wantPrompts(m, "s1", "go on")
}

func TestAStoredForkLosesItsCopiesAndAnOriginalKeepsItsOwn(t *testing.T) {
	testenv.Slow(t)
	for _, hooked := range []bool{true, false} {
		m := testenv.New(t)
		c := newChat(m, "s1", hooked).say(secretPrompt).end()
		c.fork("s2").say("in the fork").end()
		c.fork("s3").end()
		m.Run("purge", "--session", "s3", "--apply")
		wantPrompts(m, "s1", secretPrompt)

		if hooked {
			m.Run("purge", "--session", "s1", "--apply")
		} else {
			m.Run("purge", "--event", m.Events("--session", "s1", "--kind", "prompt.submit")[0].ID, "--apply")
		}
		wantPrompts(m, "s2", "in the fork")
		wantNowhere(t, m.Home, text)
	}
}

func TestASessionWithTheSamePromptAtTheSameTimeIsNoFork(t *testing.T) {
	m := testenv.New(t)
	purged, beside := newChat(m, "s1", true), newChat(m, "s2", false)
	purged.turnSuffix, beside.turnSuffix = strings.Repeat("a", 34), strings.Repeat("b", 34)
	purged.say("fix the build")
	beside.say("fix the build")
	beside.transcript = strings.ReplaceAll(beside.transcript, `"uuid":"u`, `"uuid":"v`)
	beside.save()
	beside.end()
	m.Run("purge", "--session", "s1", "--apply")
	wantPrompts(m, "s2", "fix the build")
}

func TestForksOfTheCapturedSessions(t *testing.T) {
	testenv.Slow(t)
	for _, hooked := range []bool{false, true} {
		forksOfTheCapturedSessions(t, hooked)
	}
}

// hookCapture records a host's captured firings at the times of its transcript's prompts.
func hookCapture(m *testenv.Machine, host, transcript string) {
	told := withHome(m, "told")
	told.Run("import", "--agent", host, transcript)
	prompts := told.Events("--kind", "prompt.submit")
	firings := withHome(m, "firings")
	firings.Run("import", "--agent", host, testenv.CapturePath(host, "events.jsonl"))
	var lines strings.Builder
	at := prompts[0].OccurredAt
	for _, e := range firings.Events("--session", prompts[0].SessionID) {
		i := slices.IndexFunc(prompts, func(p envelope.HookEventEnvelope) bool { return p.Data.Prompt == e.Data.Prompt })
		if e.Kind == taxonomy.PromptSubmit && i >= 0 {
			at = prompts[i].OccurredAt.Add(40 * time.Millisecond)
		}
		e.OccurredAt = at
		lines.WriteString(encode(m.T, e) + "\n")
	}
	m.Run("import", m.Write("hooked.jsonl", lines.String()))
}

func forksOfTheCapturedSessions(t *testing.T, hooked bool) {
	for host, file := range map[string]string{
		"claude": "transcript.jsonl", "codex": "transcript.jsonl", "pi": "transcript.jsonl", "opencode": "transcript.json",
	} {
		t.Run(fmt.Sprint(host, ", hooks ", hooked), func(t *testing.T) {
			t.Parallel()
			m := testenv.New(t)
			content, err := os.ReadFile(testenv.CapturePath(host, file))
			must(t, err)
			original := m.Write("original/"+file, string(content))
			if hooked {
				hookCapture(m, host, original)
			} else {
				m.Run("import", "--agent", host, original)
			}
			session := m.Events("--kind", "prompt.submit")[0].SessionID
			m.Run("purge", "--session", session, "--apply")

			fork := strings.ReplaceAll(string(content), session, "forked")
			switch host {
			case "codex": // which dates its copies anew
				fork = strings.ReplaceAll(fork, `"timestamp":"2026-`, `"timestamp":"2027-`)
			case "opencode": // which gives them new ids
				fork = strings.ReplaceAll(fork, `"msg_`, `"msg_new`)
			}
			m.Run("import", "--agent", host, m.Write("fork/"+file, fork))
			for _, e := range m.Events("--agent", host) {
				if d := e.Data; d.Prompt+d.Response+d.Message+d.Title+d.Tool.Name != "" {
					t.Errorf("the fork brought a %s: %+v", e.Kind, d)
				}
			}
			if len(m.Events("--session", "forked")) == 0 {
				t.Error("the fork was not read")
			}
		})
	}
}
