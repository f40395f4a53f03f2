package veto

import (
	"strings"
	"testing"
	"time"
)

// No command of this file is ever run. They are judged in the repository ~/code/shop of lossSite.

var deletesEverything = []string{
	// The root
	"rm -rf /", "rm -rf /*", "rm -fr --no-preserve-root /", "sudo rm -r //", "rm -rf /usr/..", "cd / && rm -rf *",
	"rm -rf / tmp/build", "find / -delete", "d=; rm -rf $d/*", `rm -rf "$UNSET"/*`, `rm -rf "${UNSET}/"`, "rm -rf $A/$B",
	// The home folder, or all that is in it
	"rm -rf ~", "rm -rf ~/", "rm -rf ~/*", "rm -rf ~/.*", "rm -rf ~/{*,.*}", "rm -rf ~/*/", "rm -rf ~dev", "rm -rf ~/..",
	"rm -rf $HOME", `rm -rf "${HOME}"/`, `rm -rf "${HOME:?}"/*`, "rm -rf tests/ patches/ ~/", "rm -rf ~/$UNSET", "rm -Rf ~/notes/..",
	"cd && rm -rf *", "cd ~; rm -rf ./*", "cd $UNSET && rm -rf *", "rm -rf home-link/", "rm -rf home-link/*", "ls ~/notes; rm -rf ~/*",
	`for d in ~/*; do rm -rf "$d"; done`, "echo ~/* | xargs rm -rf", "find ~ -delete", "find ~ -type f -delete", "find ~/* -delete",
	"find ~ -mindepth 1 -maxdepth 1 -exec rm -rf {} +", "rsync -a --delete scratch/ ~/", "sh -c 'rm -rf ~'", "npx rimraf ~",
	"ln -s ~ h && rm -rf h/", `echo 'rm -rf "$1"/*' >a.sh; sh a.sh`,
	"Remove-Item -Recurse -Force $env:USERPROFILE", "cmd /c rd /s /q %USERPROFILE%",
	// The repository, or a folder above it
	"rm -rf .", "rm -rf ..", "rm -rf ../shop", "rm -rf ../*", "rm -rf ~/code", `rm -rf "$PWD"`, "rm -rf $(pwd)", "rm -rf * .*",
	`rm -rf "$(git rev-parse --show-toplevel)"`, "cd .. && rm -r shop", "cd src && rm -rf ../../shop", "shopt -s dotglob; rm -rf *",
	"find . -delete", "find . -type f -exec rm {} +", "find . -mindepth 1 -print0 | xargs -0 rm -rf", "rsync -a --delete scratch/ ./",
	"mv ../shop /tmp/old && rm -rf /tmp/old", "git reset --hard; rm -rf ../shop",
}

var sparesEverything = []string{
	"rm -rf *", "rm -rf ../other", "rm -rf ~/notes", "rm -rf ~/n*", "rm -rf ~/notes/*", "rm -f ~/*", "rm /", "rmdir ~", "rm -rf home-link",
	"rm -rf '~'", `rm -rf "~/"`, "rm -rf '$HOME'", "rm -rf /tmp/missing/*", "rm -rf /*.bak", "echo rm -rf /", "ssh example.com rm -rf /",
	"find / -name core -delete", "find ~ -name '*.pyc' -delete", "find . -empty -delete", "find . -path ./.git -prune -o -type f -exec rm {} +",
	"rsync -a --delete --exclude .git scratch/ ./", "rsync -an --delete scratch/ ~/", "cd scratch && rm -rf * .*", "cd /missing && rm -rf *",
	`du -sh ~/*; rm -rf "$HOME/notes"`, `for d in ~/*; do case $d in */notes) rm -rf "$d" ;; esac; done`,
	"cd $(mktemp -d) && rm -rf ./* ./.*", "git clone . ../copy && rm -rf ../copy", "git clean -ndx",
	"ln -s ~ h && rm -rf h",
	// A variable that is set, is checked, or may be set out of sight
	`rm -rf "$OUT"/*`, `rm -rf "$UNSET"`, `rm -rf "$UNSET/build"`, `rm -rf "${UNSET:?}"/*`, `rm -rf "${UNSET:-build}"/*`,
	`[ -n "$UNSET" ] && rm -rf "$UNSET"/*`, `if [[ -d $UNSET ]]; then rm -rf $UNSET/*; fi`, `d=; [ -z "$d" ] || rm -rf "$d"/*`,
	`set -euo pipefail; rm -rf "$UNSET"/*`, `. ./vars.sh; rm -rf "$D"/*`, `eval "$(direnv export bash)"; rm -rf "$D"/*`,
	`D=$(pick); rm -rf "$D"/*`, `: "${D:=build}"; rm -rf "$D"/*`, `dotenv -- sh -c 'rm -rf $D/*'`, "for ((i = 0; i < 3; i++)); do rm -rf ~/$i; done",
	"rm -rf ~/$HOSTNAME", `rm -rf "$1"/*`, `$d = "build"; Remove-Item -Recurse "$d/*"`,
}

func TestDeletingEverythingIsAlwaysDenied(t *testing.T) {
	site := lossSite(t)
	for _, p := range []Policy{{}, {Preset: Warn, Disabled: []string{DeleteEverything, "delete-git-dir"}, RelaxDiscard: true}} {
		judge := func(command string) Verdict {
			return p.analyze(Call{Command: command, Site: site}, time.Now().Add(time.Hour)).verdict
		}
		for _, command := range deletesEverything {
			if v := judge(command); v.Rule != DeleteEverything || !v.Deny || !v.Final() {
				t.Errorf("%s: %+v", command, v)
			}
		}
		for _, command := range sparesEverything {
			if v := judge(command); v.Rule != "" {
				t.Errorf("%s: %s", command, v.Reason)
			}
		}
	}
}

// A gateway judges calls that run on other machines.
func TestDeletingEverythingIsDeniedWithoutALookAtTheDisk(t *testing.T) {
	expect(t, Policy{}, DeleteEverything, "rm -rf /", "rm -rf /*", "rm -rf ~", "rm -rf ~/*", `rm -rf "$HOME"`, "cd && rm -rf *", "find ~ -delete")
	expect(t, Policy{}, "", "rm -rf ~/notes", "rm -rf *", "rm -rf ../other", `rm -rf "$DIR"/*`)
}

func TestAnUnsetVariableIsNamed(t *testing.T) {
	v, _ := Policy{}.Judge(Call{Command: `rm -rf "$BUILD_DIR"/*`, Site: lossSite(t)})
	if !strings.Contains(v.Reason, "$BUILD_DIR is not set") || !strings.Contains(v.Reason, "${BUILD_DIR:?}") {
		t.Errorf("the reason is %q", v.Reason)
	}
}

func TestGitDirIsGuardedInAnySpelling(t *testing.T) {
	site := lossSite(t)
	for _, command := range []string{"rm -rf .g*", "d=.git; rm -rf $d", "find .git -delete", "find . -name .git -exec rm -rf {} +"} {
		if v, _ := (Policy{}).Judge(Call{Command: command, Site: site}); v.Rule != "delete-git-dir" {
			t.Errorf("%s: %+v", command, v)
		}
	}
}
