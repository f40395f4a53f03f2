package recall

import (
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
)

func TestANoticeIsOneLineOfText(t *testing.T) {
	line := noticeLine([]Notice{{Entered: Subject{"3fa2", "Ring\x1b]0;x\a\r\nthe \u202ebell " + strings.Repeat("long ", 200)}}})
	if strings.ContainsAny(line, "\x1b\a\r\n\u202e") || len(line) > 250 || !strings.HasSuffix(line, "hookledger memory forget 3fa2") {
		t.Errorf("the line is %q", line)
	}
}

func TestWordsThatLeftForceAreQuotedOnlyInTheSessionThatWithdrewThem(t *testing.T) {
	notices := []Notice{
		{Keys: []string{"k"}, Agent: "host", SessionID: "own", Retracted: Subject{"3fa2", "Use zod"}},
		{Keys: []string{"l"}, Agent: "host", SessionID: "own", Entered: Subject{"77b1", "Use pnpm"}, Replaced: []Subject{{"c0de", "Use Yarn"}}},
	}
	for session, quotesOld := range map[string]bool{"own": true, "other": false} {
		s := &Store{Dir: t.TempDir(), ShownFile: t.TempDir() + "/shown"}
		if err := PublishNotices(s.Dir, s.ShownFile, map[string][]Notice{GlobalScope: notices}); err != nil {
			t.Fatal(err)
		}
		line, err := s.TakeNotice(t.Context(), &envelope.HookEventEnvelope{Agent: "host", SessionID: session})
		if err != nil {
			t.Fatal(err)
		}
		for text, want := range map[string]bool{"zod": quotesOld, "Yarn": quotesOld, "pnpm": true, "3fa2": true, "c0de": true} {
			if strings.Contains(line, text) != want {
				t.Errorf("in session %s, the line has %q: %v: %s", session, text, !want, line)
			}
		}
	}
}

func TestAStrangerIsShownNoNotice(t *testing.T) {
	s := &Store{Dir: t.TempDir(), ShownFile: t.TempDir() + "/shown"}
	notice := Notice{Keys: []string{"k"}, Entered: Subject{"3fa2", "Be brief"}}
	if err := PublishNotices(s.Dir, s.ShownFile, map[string][]Notice{GlobalScope: {notice}}); err != nil {
		t.Fatal(err)
	}
	for _, isOwner := range []bool{false, true} {
		line, err := s.TakeNotice(t.Context(), &envelope.HookEventEnvelope{Routing: envelope.Routing{Sender: "sam", Owner: isOwner}})
		if err != nil || (line != "") != isOwner {
			t.Errorf("with owner %v the line is %q, %v", isOwner, line, err)
		}
	}
}

func TestAHostThatCompactsInSilenceIsToldItsOwnWordsLater(t *testing.T) {
	said := Mentions{}.Add("host", "s", time.Unix(1, 0), 5)
	for seq, want := range map[int64]bool{4 + heldEvents: true, 5 + heldEvents: false} {
		e := &envelope.HookEventEnvelope{Agent: "host", SessionID: "s", Seq: seq}
		if got := new(Store).conversationOf(e, adapters.Intake{Keeps: adapters.KeepsForAWhile}).has(said); got != want {
			t.Errorf("at event %d, has = %v", seq, got)
		}
	}
}

func TestHasCue(t *testing.T) {
	task := strings.Repeat("Fix the build. ", 20)
	for prompt, want := range map[string]bool{
		"We use pnpm here, never npm": true, task + "Remember that CI is slow.": true, "记住：用 pnpm": true,
		"Fix the build": false, task + "It never ends.": false,
	} {
		if HasCue(prompt) != want {
			t.Errorf("HasCue(%q) is not %v", prompt, want)
		}
	}
}
