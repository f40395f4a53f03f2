package veto

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

// FuzzLosses traces a command against real files, none of which it can change.
func FuzzLosses(f *testing.F) {
	for _, c := range lossCases {
		f.Add(c.command)
	}
	for _, command := range slices.Concat(deletesEverything, sparesEverything) {
		f.Add(command)
	}
	site := lossSite(f)
	withPathRule := Policy{Custom: []CustomRule{{Name: "a", Paths: []string{".env"}}}}
	f.Fuzz(func(t *testing.T, command string) {
		deadline := time.Now().Add(time.Hour)
		persistent := site
		persistent.PersistentShell = true
		for _, a := range []*analysis{
			Policy{}.analyze(Call{Command: command, Site: site}, deadline),
			withPathRule.analyze(Call{Command: command, Site: persistent}, deadline),
			Policy{}.analyze(Call{Files: PatchUses(command), Site: site}, deadline),
		} {
			for _, loss := range a.losses {
				loss.Covers(filepath.Join(loss.Path, "src", "a.js"))
				if !filepath.IsAbs(loss.Path) || loss.Path != filepath.Clean(loss.Path) {
					t.Errorf("a loss has the path %q", loss.Path)
				}
			}
		}
		later := Policy{}.analyze(Call{Command: "rm todo.txt\n" + command, Site: site}, deadline)
		if len(later.losses) == 0 || !later.losses[0].Unknown && filepath.Base(later.losses[0].Path) != "todo.txt" {
			t.Errorf("a later line hides the first: %+v", later.losses)
		}
		quoted := Policy{}.analyze(Call{Command: "echo " + singleQuote(command) + " >new.txt", Site: site}, deadline)
		if len(quoted.losses) > 0 || quoted.verdict.Deny {
			t.Errorf("quoted text destroys %+v: %+v", quoted.losses, quoted.verdict)
		}
	})
}

// FuzzCheck calls check, which unlike Check lets a panic through.
func FuzzCheck(f *testing.F) {
	for _, c := range loadCases(f) {
		f.Add(c.Command)
	}
	for _, forms := range shellForms {
		for _, form := range append(forms.runs[:len(forms.runs):len(forms.runs)], forms.spares...) {
			f.Add(strings.ReplaceAll(form, "CMD", "git reset --hard"))
		}
	}
	f.Add("cd a; go run -race ./cmd/hookledger veto allow-once; kubectl -n a delete pod -Af; git tag -d a")
	f.Add("! ! a[1 2]=3; export A-B=$((1 2)); let; a \"`f()` $(cat <<-E\n${a.b} $(f(x)) `\nE)\"; git branch a; git checkout a")
	p := Policy{
		RelaxDiscard: true,
		IsFile:       func(dir, _ string) bool { return dir != "" },
		Custom: []CustomRule{
			{Name: "a", Program: "kubectl", Subcommand: "delete pod", Flags: []string{"-A", "--all"}},
			{Name: "b", Program: "git", Subcommand: "tag", Flags: []string{"-d"}},
		},
	}
	f.Fuzz(func(t *testing.T, command string) {
		for _, v := range []Verdict{Policy{}.check(command), p.check(command)} {
			if v.Deny != (v.Rule != "") || v.Deny != (v.Reason != "") || len(v.Command) > maxQuoted || !utf8.ValidString(v.Reason) {
				t.Errorf("inconsistent verdict %+v", v)
			}
		}
		if v := (Policy{}).check("git stash clear\n" + command); v.Rule != "stash-drop" && v.Rule != Unreadable {
			t.Errorf("a later line hides the first: %+v", v)
		}
		if v := (Policy{}).check("git commit -m " + singleQuote(command)); v.Deny {
			t.Errorf("a commit message is denied: %+v", v)
		}
	})
}
