package veto

import (
	"strings"
	"testing"
)

// In these forms, CMD stands for a command that is denied if it runs.
var shellForms = []struct {
	name         string
	runs, spares []string
}{
	{"chains",
		[]string{"a && CMD", "true || CMD", "a; CMD", "a | CMD | b", "a |& CMD", "CMD & b", "a\nCMD", "a\r\nCMD\r\n", "exit; CMD"},
		[]string{"git reset; ls --hard", "git reset | cat --hard"}},
	{"control flow",
		[]string{"(CMD)", "((a && CMD) || b)", "a $((b; CMD) | c)", "{ CMD; }", "if CMD; then a; fi", "if a; then b; elif c; then d; else CMD; fi", "for x in a; do CMD; done", "for ((;;)); do CMD; done", "while CMD; do a; done", "until a; do CMD; done", "case a in b) CMD;; esac", "! CMD", "f() { CMD; }", "function f { CMD; }", "coproc CMD", "select x in a; do CMD; done"},
		[]string{"for x in CMD; do a; done", "case 'CMD' in 'CMD') a;; esac", "x=(CMD)"}},
	{"substitutions",
		[]string{"a $(CMD)", "a `CMD`", "a <(CMD)", "a >(CMD)", `a "x $(CMD)"`, "x=$(CMD)", "export x=$(CMD)", "x=($(CMD))", "a ${x:-$(CMD)}", "a $((1 + $(CMD) + 2))", "a > $(CMD)", "[[ $(CMD) ]]", "for x in $(CMD); do a; done", "case $(CMD) in a) ;; esac", "case a in $(CMD)) ;; esac", "a <<E\n$(CMD)\nE", "a <<< $(CMD)", "a `b \\`CMD\\``", `a "'$(CMD)'"`},
		[]string{"a '$(CMD)'", "a '`CMD`'", `a "\$(CMD)"`, "a \\`CMD\\`", "a <<'E'\n$(CMD)\nE", "a <<\\E\n$(CMD)\nE", "a <<E\n\\$(CMD)\nE", `a "<(CMD)"`}},
	{"quoting",
		[]string{`g"i"t 'reset' --h\ard`, "git reset \\\n --hard", "git re\\\nset --hard", "git \"re\\\nset\" --hard", `git reset $'--h\x61rd'`, `git reset $"--hard"`, "A=1 >log git 2>&1 reset --hard", "a \xff; CMD"},
		[]string{"git reset > --hard", `git reset "--h\ard"`, "'CMD'", "git 'reset --hard'"}},
	{"data",
		[]string{"a#; CMD", "# it's a note\nCMD", "a # b \\\nCMD", "a # b \\\nc # d \\\nCMD", "git reset '#' \\\n--hard"},
		[]string{"git reset # a \\\n--hard", "echo CMD", "a # ; CMD", "grep 'CMD' a", "sed 's/CMD//' a", "cat > a.sh <<E\nCMD\nE", "cat <<< 'CMD'"}},
	{"sh -c and eval",
		[]string{"sh -c 'CMD'", "/bin/bash -lc 'CMD'", "zsh -c -- 'CMD'", "dash -c -e 'CMD'", "bash -euo pipefail -c 'CMD'", "bash --norc --rcfile a +x -O extglob -c 'CMD'", "bash.exe -c 'CMD'", `sh -c "cd $D && CMD $REV"`, "eval CMD", "eval 'git reset' --hard", "eval -- eval eval 'a;' CMD", `sh -c 'eval "sh -c \"CMD\""'`},
		[]string{"sh -c 'echo CMD'", "sh -c a 'CMD'", "sh -c CMD", "sh a.sh -c 'CMD'", "bash -nc 'CMD'", "bash -o noexec -c 'CMD'", `sh -c "git reset '--hard$X'"`, `sh -c "$X CMD"`, `eval "git add $PWD"`, "sh -c", "eval"}},
	{"input to a shell",
		[]string{"sh <<E\nCMD\nE", "bash -e <<'E'\nCMD\nE", "bash -s a <<E\nCMD $X\nE", "bash - <<-E\n\tcat <<F\n\tF\n\tCMD\n\tE", "sh <<E; a\nCMD\nE", "sh <<E\na \\$(CMD)\nE", "sh <<< 'CMD'", "echo CMD | sh", "a | echo -n 'CMD' | sudo bash | b", `echo -e 'a\nCMD' | sh`, `printf 'a\nCMD\n' | sh`, `printf '%s\n' a 'CMD' | sh`, `printf 'git %s --%b' reset hard | sh`, "cat <<E | sh\nCMD\nE", "command echo CMD 2>&1 | sh"},
		[]string{"sh -n <<E\nCMD\nE", "sh a.sh <<E\nCMD\nE", "sh -c cat <<E\nCMD\nE", "sh 3<<E\nCMD\nE", "echo CMD | sh < a", "echo CMD > a | sh", "echo CMD | grep a | sh", "echo CMD; sh", "echo CMD | bash -n", "cat a <<E | sh\nCMD\nE", `printf 'echo %s\n' 'CMD' | sh`, `printf '%q' 'CMD' | sh`, "printf -v x 'CMD' | sh", "echo CMD | xargs -I{} sh"}},
	{"wrappers",
		[]string{"env CMD", "env -i -u A -C d B=$C CMD", "env - CMD", "env -S 'git reset' --hard", "sudo -Eu root -- CMD", "sudo --user root A=1 CMD", "command -p CMD", "exec -a x CMD", "nohup CMD &", "time CMD", "time -p CMD", "time -- CMD", "/usr/bin/time -f %e -o log CMD", "timeout -k 5 -s KILL 1m CMD", `timeout "$T" CMD`, "nice -n 5 CMD", "nice -5 CMD", "xargs -0 -n 1 -P4 CMD", "xargs -I {} sh -c 'CMD {}'", "builtin eval CMD", "sudo env nice timeout 1 nohup command CMD"},
		[]string{"command -v CMD", "command -V CMD", "sudo -l CMD", "sudo -u CMD", "env echo CMD", "env --help CMD", "timeout CMD", "xargs git add -A", "xargs -I{} git checkout {}", "xargs -I. git add .", "env", "xargs", "timeout"}},
	{"parallel",
		[]string{
			"parallel CMD ::: HEAD", "parallel -j 4 --halt now,fail=1 --tag CMD {} ::: a b", "parallel -j4 'cd {} && CMD' ::: a b",
			"ls | parallel CMD", "parallel git reset ::: --soft --hard", "parallel git {2} {1} ::: --hard ::: log reset",
			"parallel ::: a 'CMD'", "echo CMD | parallel", "parallel <<E\na\nCMD\nE", "parallel CMD :::: list", "parallel -a list CMD",
			"parallel -I @ git @ --hard ::: reset", "parallel -q sh -c 'cd {}; CMD' ::: a", "parallel --arg-sep ,, git reset ,, --hard",
			"parallel git -C {//} reset --hard ::: a/b", "parallel --link git ::: log reset ::: -1 --hard", "a | parallel --pipe CMD", "sem CMD",
			"parallel git reset ::: " + strings.Repeat("a ", 40) + "--hard ::: " + strings.Repeat("b ", 40), // too many to combine
		},
		[]string{
			"parallel echo ::: 'CMD'", "parallel echo ::: 'a; CMD'", "parallel --dry-run CMD ::: a", "parallel --tagstring CMD ::: a",
			"echo CMD | parallel echo", "parallel -q echo 'a; CMD' ::: a", "ls | parallel git add", "parallel git checkout {.} ::: a.b",
			"parallel --link git ::: reset log ::: --soft --hard", "parallel", "parallel :::", "parallel --help CMD",
		}},
	{"launchers",
		[]string{
			"doas -u root CMD", "setsid -f CMD", "stdbuf -oL -e 0 CMD", "ionice -c 3 CMD", "busybox sh -c 'CMD'", "taskset -c 0 CMD",
			"flock -w 5 lock CMD", "flock lock -c 'CMD'", "watch -n 5 'a; CMD'", "su me -c 'CMD'", "runuser -u me -- CMD", "script -qec 'CMD' log",
			"gtimeout 5 CMD", "npx -y git@2 reset --hard", "npx -c 'CMD'", "pnpm -C a exec CMD", "npm exec -- CMD", "uv run --with a CMD",
			"direnv exec . CMD", "aws-vault exec prod -- CMD", "dotenv -e a -- CMD", "fd -t d -x CMD", "ksh -c 'CMD'", "trap 'CMD' EXIT",
			`powershell.exe -NoProfile -Command "CMD"`, "cmd /C CMD", "wsl -d a CMD", "tmux new -d -s a 'CMD'", "tmux send-keys -t a 'CMD' Enter",
		},
		[]string{
			"watch echo CMD", "flock CMD", "npm view CMD", "uv add CMD", "npx cowsay CMD", "fd 'CMD'", "fd -x git add", "su CMD",
			"trap - EXIT", "tmux rename-window 'CMD'", "pwsh -File a.ps1 CMD", "doas --help CMD", "npx", "tmux", "flock",
		}},
	{"runners",
		[]string{`find . -exec CMD \;`, "find . -exec a {} + -execdir CMD {} ';'", `find . -exec sh -c 'cd {} && CMD' \;`, "git submodule foreach CMD", "git submodule -q foreach --recursive 'a; CMD'", "git submodule foreach 'git reset' --hard", "git rebase -x a -x 'CMD' main", "git rebase main --exec='CMD'", "git rebase -ix'CMD'"},
		[]string{`find . -exec echo CMD \;`, `find . -name -exec CMD \;`, "find . -exec CMD", "git submodule foreach echo 'a; CMD'", "git submodule foreach CMD -h", "git rebase -h -x 'CMD'", "git submodule add foreach CMD"}},
	{"dynamic words",
		[]string{`CMD "$SHA"`, "git reset $QUIET --hard", `git -C "$D" reset --hard`},
		[]string{"git reset $MODE", "git reset --hard$X", "git push -f$X", "$GIT reset --hard", "git $SUB --hard", "x=--hard; git reset $x"}},
	{"unparseable text",
		[]string{"CMD\necho 'a", "CMD\n'", "CMD;\n)", "a; CMD # note\nif", "sh <<E\nCMD\nE\nfi", "sh -c 'CMD\n('", "CMD <<E\nno delimiter", "sh <<E\nCMD"},
		[]string{"CMD; echo 'a", "CMD )", "CMD &&", "fi\nCMD", "echo 'a\nCMD", "if a; then\nCMD\n", "CMD; if a; then\nb\n)", "cat <<E\nCMD"}},
	{"out of sight",
		nil,
		[]string{"sh reset.sh", "make reset", "npm run reset", `python -c 'os.system("CMD")'`, "ssh host CMD", "docker exec box CMD"}},
}

func TestShellForms(t *testing.T) {
	for _, f := range shellForms {
		t.Run(f.name, func(t *testing.T) {
			for _, form := range f.runs {
				expect(t, Policy{}, "reset-hard", strings.ReplaceAll(form, "CMD", "git reset --hard"))
			}
			for _, form := range f.spares {
				expect(t, Policy{}, "", strings.ReplaceAll(form, "CMD", "git reset --hard"))
			}
		})
	}
}
