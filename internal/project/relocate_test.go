package project_test

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/testenv"
)

// transcript writes a session that leaves its lesson, and that no hook saw.
func (u *user) transcript(cwd, session string) {
	at := time.Now().Add(-time.Hour).Format(time.RFC3339)
	u.Write(".claude/projects/p/"+session+".jsonl", fmt.Sprintf(
		`{"type":"user","uuid":"u1","promptId":"p1","timestamp":%q,"cwd":%q,"sessionId":%q,"message":{"role":"user","content":%q}}`+"\n"+
			`{"type":"assistant","uuid":"u2","timestamp":%[1]q,"cwd":%[2]q,"sessionId":%[3]q,"message":{"role":"assistant","id":"m1","stop_reason":"end_turn","content":[{"type":"text","text":"Done."}]}}`+"\n",
		at, cwd, session, lesson(session)))
}

// teachAt is teach in a folder that this machine does not have.
func (u *user) teachAt(cwd, session string) {
	u.Hook(fmt.Sprintf(`{"session_id":%q,"cwd":%q,"prompt":%q}`, session, cwd, lesson(session)), "claude", "UserPromptSubmit")
	u.Hook(fmt.Sprintf(`{"session_id":%q,"cwd":%q}`, session, cwd), "claude", "Stop")
}

func TestProjectsFollowTheHomeFolderToANewLaptop(t *testing.T) {
	old := newUser(t)
	old.teachAt("/home/former-login/code/notes", "a")
	old.teachAt("/home/former-login/diary", "b")
	old.teachAt("/home/a-colleague/diary", "c")

	u := &user{Machine: testenv.New(t)}
	u.repo("code/notes", shop)
	u.Run("import", "--mine", old.Home)
	u.Run("import", "--mine", old.Home)
	u.mkdir("diary") // copied later
	u.has("code/notes", "a")
	u.has("diary", "b")
	if moves := u.Events("--kind", "ledger.move"); len(moves) != 2 {
		t.Errorf("%d moves were recorded, want 2", len(moves))
	}
	u.want("the first prompt", taught(u.say("diary", "new", "hello")), "b")
}

func TestTranscriptsFindTheProjectsOfTheOldLaptop(t *testing.T) {
	testenv.Slow(t)
	old := newUser(t)
	old.repo("app", shop)
	old.teach("app", "a")
	old.transcript(old.path("app/web"), "b")
	old.repo("notes", "")
	old.teach("notes", "c")
	old.transcript(old.path("notes"), "d")
	old.move("notes", "wiki")
	old.setRemote("wiki", store)
	old.in("wiki", "sessions", "--project", ".")
	old.remove("app")
	old.remove("wiki")

	move, transcripts := []string{"import", "--mine", old.Home}, []string{"import", filepath.Join(old.UserHome, ".claude")}
	for name, steps := range map[string][][]string{"before": {transcripts, move}, "after": {move, transcripts}} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			for _, step := range steps {
				u.Run(step...)
			}
			u.repo("shop", shop)
			u.repo("store", store)
			u.has("shop", "a b")
			u.has("store", "c d")
		})
	}
}
