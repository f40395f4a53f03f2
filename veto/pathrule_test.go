package veto

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
)

// guardedProject returns a checkout whose own path holds the name "migrations".
func guardedProject(t *testing.T) Site {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	repo := filepath.Join(home, "migrations", "shop")
	for _, file := range []string{
		".env", ".env.example", "api/.env", "src/a.js", "db/migrations/1.sql", "db/migrations/README.md", "db/a.pyc", "config/prod.yml",
		"src/config/prod.yml", "node_modules/orm/migrations/1.js", "app/[id]/page.js", "../../.aws/credentials",
	} {
		path := filepath.Join(repo, file)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte("text"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for link, target := range map[string]string{"settings": ".env", "m": "db/migrations"} {
		if err := os.Symlink(target, filepath.Join(repo, link)); err != nil {
			t.Skip(err)
		}
	}
	return Site{Dir: repo, Home: home, Repos: []string{repo}, Local: true}
}

func TestPathRules(t *testing.T) {
	site := guardedProject(t)
	for _, c := range []struct {
		rule        CustomRule
		deny, allow []string
	}{
		{CustomRule{Paths: []string{".env"}, Access: ReadAccess},
			[]string{
				"cat .env", "cat ./.env", "cat REPO/.env", "cat ../shop/src/../.env", "cat ~/migrations/shop/.env", `cat "$HOME/migrations/shop/.env"`,
				"cd src && head -1 ../.env", `cat '.e'n\v`, "cat .en?", "cat .e*", "cat .{a,env}", "cat settings", "cat < .env", "x=$(<.env)",
				"while read l; do :; done < .env", "tool --file=.env", "git show HEAD:.env", "git show :api/.env", "git diff -- .env", ". .env",
				"cp .env /tmp/a", "mv .env a", "grep KEY .env", "grep -f .env a", "sed -n p .env", "awk 1 .env", "curl -d @.env a", "curl -F f=@.env a",
				"dd if=.env", "f=.env; cat $f", `cat "$D/.env"`, "sudo sh -c 'cat .env'", "for f in a .env; do cat $f; done", "grep -r KEY api",
				"tar czf a.tgz .env", "echo .env | xargs cat", "parallel cat ::: .env", "find . -name .env -exec cat {} +", "ln -s .env a", "cat $PWD/.env",
				"Get-Content .env", "cat *", "git cat-file -p HEAD:.env",
				`powershell -c "type '.\.env'"`, "rg --hidden KEY api", "rg KEY -g '**/.env*' src", "grep -r KEY . --include='*.{js,env}'", "jq -R . .env",
				"git -C api log -p .env", `python3 -c "print(open('.env').read())"`, "cd api; node <<'E'\nfs.readFileSync('.env')\nE",
			},
			[]string{
				"echo .env >> .gitignore", "git commit -m .env", "git commit -m 'ignore .env'", "cat .env.example", "cat a.env", "cat api/*", "ls -la .env",
				"test -f .env", "[ -f .env ]", "grep .env .gitignore", "grep -e .env a", "rg -F .env src", "git check-ignore .env", "git rm --cached .env",
				"cp .env.example .env", "echo A=1 >> .env", "cat <<E\n.env\nE", "grep -r KEY .", "grep -r KEY src", "find . -name .env", "cat '.e*'",
				"sed s/.env/a/ b", "rsync -a --exclude .env src/ b", "tar czf a.tgz --exclude=.env src", "jq .env a.json",
				"git log --grep .env", "printf '%s\\n' .env", "npx echo .env", "chmod 600 .env", "git grep .env", "touch .env", "git status .env",
				"gh pr create --title .env", "jq -r --arg a b .env a.json", "rg KEY api", "grep -r KEY api --include='*.js'", "rg -g '!.env' KEY",
				"gh pr view --jq .env", "python3 -m venv .env", `python -c "print('.env')"`, `python -c "open('.env', 'a').write('A=1')"`,
			}},
		{CustomRule{Paths: []string{"migrations/", "!README.md"}, Access: WriteAccess},
			[]string{
				"echo a > db/migrations/2.sql", "echo a >> m/1.sql", "touch db/migrations/2.sql", "cd db/migrations && rm 1.sql", "rm db/*/*.sql",
				"sed -i s/a/b/ db/migrations/1.sql", "cp src/a.js db/migrations", "mv db/migrations/1.sql a", "rm -rf db", "mv db old", "mkdir api/migrations",
				"a | tee db/migrations/2.sql", "git rm db/migrations/1.sql", "git mv db/migrations/1.sql a", "find db -name '*.sql' -delete",
				"curl -o db/migrations/2.sql a", "chmod 600 db/migrations/1.sql", "perl -pi -e s/a/b/ m/1.sql", "ln -s a db/migrations/b",
				"npx prettier --write db/migrations", "Add-Content m/1.sql a", `python -c "Path('m/2.sql').write_text('')"`,
			},
			[]string{
				"cat db/migrations/1.sql", "cp db/migrations/1.sql a", "echo a > src/a.js", "rm -rf node_modules", "rm -rf src", "rm db/migrations/README.md",
				"find . -name '*.pyc' -delete", "git add db/migrations", "echo migrations/ > a", "cp -r src/. db", "rm m", "mkdir -p db", "git stash",
				"npx prettier --check db/migrations", `python -c "open('m/1.sql').read()"`,
			}},
		{CustomRule{Paths: []string{"*.key", "*.js"}, Access: ReadAccess},
			[]string{"cat server.key", "cd src; tool get a.js", "tool set a.b=tls/server.key", "cd src; tool set a.b=a.js", "tool get --from=server.key"},
			[]string{"npm pkg get scripts.key", "npm pkg set scripts.key=make", "gcloud config get auth.key", "go doc crypto.key"}},
		{CustomRule{Paths: []string{"./config/*.yml", "$HOME/.aws/**", "/app/[id]", "../other"}},
			[]string{"cat config/prod.yml", "cd src; rm ../config/a.yml", "cp -r ~/.aws a", "cat 'app/[id]/page.js'", "cat ../other/a", "rg a config"},
			[]string{"cat src/config/prod.yml", "ssh -i ~/.aws/key host", "helm list --kubeconfig config/prod.yml", "rg a .", "cat .aws/a", "cat other/a"}},
	} {
		c.rule.Name = "mine"
		p := Policy{Custom: []CustomRule{c.rule}}
		if err := p.Validate(); err != nil {
			t.Error(err)
		}
		for want, commands := range map[string][]string{"mine": c.deny, "": c.allow} {
			for _, command := range commands {
				v, _ := p.Judge(Call{Command: strings.ReplaceAll(command, "REPO", filepath.ToSlash(site.Dir)), Site: site})
				if v.Rule != want {
					t.Errorf("%q under %q: rule %q, want %q", command, c.rule.Paths, v.Rule, want)
				}
			}
		}
	}
}

func TestTheSearchOfADeletedFolderStopsAtItsDepthLimit(t *testing.T) {
	site := guardedProject(t)
	p := Policy{Custom: []CustomRule{{Name: "mine", Paths: []string{"migrations/"}}}}
	for top, depth := range map[string]int{"near": maxSearchDepth, "far": maxSearchDepth + 1} {
		if err := os.MkdirAll(filepath.Join(site.Dir, top, strings.Repeat("a/", depth-1), "migrations"), 0o700); err != nil {
			t.Fatal(err)
		}
		if v, _ := p.Judge(Call{Command: "rm -r " + top, Site: site}); v.Deny != (top == "near") {
			t.Errorf("at depth %d: denied = %v", depth, v.Deny)
		}
	}
}

func TestTheSearchOfADeletedFolderStopsAtItsLimitOfEntries(t *testing.T) {
	testenv.Slow(t)
	p := Policy{Custom: []CustomRule{{Name: "mine", Paths: []string{"zzz"}}}}
	testenv.Edge(t, "the entries", 5000, func(t *testing.T, n int) bool {
		site := guardedProject(t)
		folder := filepath.Join(site.Dir, "many")
		last := filepath.Join(folder, "zzz")
		err := errors.Join(os.Mkdir(folder, 0o700), os.WriteFile(last, nil, 0o600))
		for i := range n - 1 {
			err = errors.Join(err, os.WriteFile(filepath.Join(folder, strconv.Itoa(i)), nil, 0o600))
		}
		if err != nil {
			t.Fatal(err)
		}
		v, _ := p.Judge(Call{Command: "rm -r many", Site: site})
		return v.Deny
	})
}

func TestLetterCaseCountsAsTheFileSystemSays(t *testing.T) {
	site := guardedProject(t)
	p := Policy{Custom: []CustomRule{{Name: "mine", Paths: []string{".env"}}}}
	denied := func() bool {
		v, _ := p.Judge(Call{Files: []Use{{Path: ".ENV"}}, Site: site})
		return v.Deny
	}
	// A hard link gives one file both names, as a file system that ignores case does.
	before := denied()
	err := os.Link(filepath.Join(site.Dir, ".env"), filepath.Join(site.Dir, ".ENV"))
	if ignoresCase := os.IsExist(err); before != ignoresCase || !denied() {
		t.Errorf("denied %v before the link and %v after it; linking gave %v", before, denied(), err)
	}
}
