//go:build slow

package web_test

import (
	"fmt"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/taxonomy"
)

// A story records one session of Claude Code's, in a checkout.
type story struct {
	*recorder
	id, project, folder, user string
}

func (r *recorder) story(id string) *story {
	return &story{recorder: r, id: id, project: "example.com/acme/shop", folder: "/work/shop"}
}

func (s *story) event(kind taxonomy.Kind, data envelope.Data) {
	e := s.add("claude", s.id, kind)
	e.Project, e.Cwd, e.Git.Worktree, e.User, e.Data = s.project, s.folder, s.folder, s.user, data
}

func (s *story) ask(text string) { s.event(taxonomy.PromptSubmit, envelope.Data{Prompt: text}) }

func (s *story) say(text string) { s.event(taxonomy.MessageAssistant, envelope.Data{Response: text}) }

func (s *story) finish(text string) { s.event(taxonomy.TurnEnd, envelope.Data{Response: text}) }

func (s *story) call(t envelope.Tool) {
	t.CallID = fmt.Sprint(len(s.events))
	s.event(taxonomy.ToolAfter, envelope.Data{Tool: t})
}

func (s *story) run(command, output string) {
	s.call(envelope.Tool{Name: "Bash", Class: taxonomy.ClassShell, Command: command, Output: output, Outcome: envelope.OK})
}

// busy adds some calls that are of no interest.
func (s *story) busy(calls int) {
	for range calls {
		s.run(fmt.Sprint("ls dir", len(s.events)), "nothing")
	}
}

func (s *story) fail(command, output string) {
	s.call(envelope.Tool{Name: "Bash", Class: taxonomy.ClassShell, Command: command, Output: output, Outcome: envelope.Failed, ExitCode: new(int64(2))})
}

func (s *story) deny(command string) {
	s.event(taxonomy.ToolBefore, envelope.Data{
		Tool: envelope.Tool{Name: "Bash", Class: taxonomy.ClassShell, CallID: fmt.Sprint(len(s.events)), Command: command},
		Veto: envelope.Veto{Rule: "reset-hard", Decision: envelope.Deny, Reason: "It overwrites uncommitted changes."},
	})
}

func (s *story) edit(name, old, updated string) {
	s.call(envelope.Tool{
		Name: "Edit", Class: taxonomy.ClassEdit, Paths: []string{s.folder + "/" + name}, Edits: []envelope.Edit{{Old: old, New: updated}}, Outcome: envelope.OK,
	})
}

func (s *story) commit(hash, subject string) {
	s.run(fmt.Sprintf("git commit -m %q", subject), fmt.Sprintf("[main %s] %s\n 1 file changed, 1 insertion(+)\n", hash, subject))
}

// serve writes what was recorded, and opens the page on it.
func (r *recorder) serve() *browser {
	r.T.Helper()
	r.write()
	return start(r.Machine, "ui").browse()
}
