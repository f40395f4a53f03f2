package memory_test

import (
	"cmp"
	"database/sql"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/testenv/memorytest"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/projector/memory/recall"
	"github.com/hookledger/hookledger/taxonomy"
)

const (
	plain    = "node --test"
	fix      = "node --expose-gc --test"
	gcError  = "ReferenceError: gc is not defined"
	gcLesson = "Observed: `node --test` failed, and then `node --expose-gc --test` worked."
)

// A terminal records one session's events.
type terminal struct {
	*memorytest.Home
	agent, session, project string
}

func open(h *memorytest.Home) *terminal {
	term := &terminal{Home: h, agent: "claude", session: "t" + strconv.Itoa(len(h.Events)), project: memorytest.Project}
	term.ask("run the tests")
	return term
}

func (term *terminal) record(kind taxonomy.Kind, data envelope.Data) *envelope.HookEventEnvelope {
	e := term.Record(adapters.Occurrence{
		Agent: term.agent, Kind: kind, SessionID: term.session, Project: term.project, Data: data, EventID: strconv.Itoa(len(term.Events)),
	})
	e.Cwd = "/work/shop"
	return e
}

func (term *terminal) ask(prompt string) *envelope.HookEventEnvelope {
	return term.record(taxonomy.PromptSubmit, envelope.Data{Prompt: prompt})
}

func (term *terminal) run(command string, outcome envelope.Outcome, output string) *envelope.HookEventEnvelope {
	return term.record(taxonomy.ToolAfter, envelope.Data{
		Tool: envelope.Tool{Name: "Bash", Class: taxonomy.ClassShell, Command: command, Outcome: outcome, Output: output},
	})
}

func (term *terminal) findOut() {
	term.run(plain, envelope.Failed, gcError)
	term.run(fix, envelope.OK, "# pass 12")
}

// lessonsByProject returns the texts of the lessons. Each case of a table has a project of its own.
func lessonsByProject(h *memorytest.Home) map[string]string {
	texts := map[string]string{}
	for _, m := range h.Store().Memories {
		texts[m.Project] += m.Text
	}
	return texts
}

func TestWhichChangesAreLessons(t *testing.T) {
	type pair struct{ failed, output, worked string }
	lessons := []pair{
		{plain, gcError, fix},
		{"pytest tests/a.py", "", "PYTHONPATH=src pytest tests/a.py"},
		{"npm test", "", "TZ=UTC npm test"},
		{"npm test", "", "CI=true npm test"},
		{"npm test", "", "npm test -- --runInBand"},
		{"npm test", "", "npm test -- --watchAll=false"},
		{"jest", "", "jest --config jest.config.js"},
		{"npm test", "", "NODE_ENV=test npm test"},
		{"npm test", "", "DATABASE_URL=postgres://localhost/shop npm test"},
		{"npm run build", "", `NODE_OPTIONS="--max-old-space-size=4096" npm run build`},
		{"npm run build", "", "NODE_OPTIONS=--openssl-legacy-provider npm run build"},
		{"node app.ts", "", "node --experimental-strip-types app.ts"},
		{"go test ./...", "", "go test -tags sqlite ./..."},
		{"go test ./...", "", "go test -p 1 ./..."},
		{"go build ./...", "", "CGO_ENABLED=0 go build ./..."},
		{"cargo test", "", "cargo test --features full"},
		{"cargo test", "", "cargo test -- --test-threads=1"},
		{"gcc main.c", "", "gcc main.c -lm"},
		{"make test", "", "make test CC=clang"},
		{"pytest", "pytest: command not found", "source .venv/bin/activate && pytest"},
		{"pytest", "pytest: command not found", ".venv/bin/pytest"},
		{"pytest", "ModuleNotFoundError: No module named 'shop'", "python -m pytest"},
		{"python app.py", "zsh: command not found: python", "python3 app.py"},
		{"tsc", "sh: 1: tsc: not found", "npx tsc"},
		{"docker-compose up", "bash: docker-compose: command not found", "docker compose up"},
		{"./check.sh", "bash: ./check.sh: Permission denied", "bash ./check.sh"},
		{"npm test", `npm error Missing script: "test"`, "npm run test:unit"},
		{"make test", "make: *** No rule to make target 'test'.  Stop.", "make check"},
		{"npm test -- --runInBand", "CACError: Unknown option `--runInBand`", "npm test"},
		{"tool sync --out x", "error: unknown flag: --out", "tool sync --output x"},
		{"tool diff 7 --brief", "unknown flag: --brief", "tool diff 7 --name-only"},
		{"wrap deno task test", "error: unrecognized subcommand 'deno'", "deno task test"},
		{"timeout 60 make test", "zsh: command not found: timeout", "make test"},
		{"timeout 60 make test", "timeout: command not found", "gtimeout 60 make test"},
		{"cargo test", "cargo: command not found", "nix develop -c cargo test"},
		{"npm test", "npm: command not found", "pnpm test"},
		{"python -m pytest", "No module named pytest", "uv run pytest"},
		{"pytest", "bash: /usr/bin/pytest: /usr/bin/python2: bad interpreter: No such file", "uv run pytest"},
		{"npm run type-check", `Missing script: "type-check"`, "npm run typecheck"},
		{"npm run lint", "", "NODE_OPTIONS=--max-old-space-size=4096 npm run lint"},
		{"golangci-lint run", "", "GOLANGCI_LINT_CACHE=/tmp/cache golangci-lint run"},
		{"git rebase --continue", "", "GIT_EDITOR=true git rebase --continue"},
		{"rake db:migrate", "", "RAILS_ENV=test rake db:migrate"},
	}
	others := []pair{
		// A path or a word was mistyped, or the agent went on to something else.
		{"pytest test/a.py", "ERROR: file or directory not found: test/a.py", "pytest tests/a.py"},
		{"python srcipt.py", "python: can't open file 'srcipt.py': No such file or directory", "python script.py"},
		{"./scrpts/test.sh", "bash: ./scrpts/test.sh: No such file or directory", "./scripts/test.sh"},
		{"cd ap && npm test", "cd: ap: No such file or directory", "cd api && npm test"},
		{"nmp test", "nmp: command not found", "npm test"},
		{"npm run lint", `Missing script: "lint"`, "npm run build"},
		{"npm run lint", `Missing script: "lint"`, "npm run"},
		{"npm run e2e", "1 failed", "npm run unit"},
		{"grep todo a.txt", "", "grep -i todo a.txt"},
		{"tool sync", "", "tool sync --help"},
		{"pytest", "", "pytest -v"},
		{"yarn --version", "yarn: command not found", "node --version"},
		{"pytest", "pytest: command not found", "pip install pytest"},
		{"tool sync --dir=srcs", "unrecognized value for --dir", "tool sync --dir=src"},
		{"kubectl get pod web", `pods "web" not found`, "kubectl get pod web2"},
		{"cargo test cart tax", "unexpected argument 'tax' found", "cargo test cart_tax"},
		{"npm test", `Missing script: "test"`, "npm run clean"},
		{"shellcheck a.sh", "shellcheck: command not found", "bash a.sh"},
		{"pnpm fmtr src", `Command "fmtr" not found`, "npx fmtr src"}, // which fetches whatever has that name
		// What was unknown or missing was a safeguard.
		{"trash build", "trash: command not found", "rm build"},
		{"valgrind ./app", "valgrind: command not found", "./app"},
		{"tool sync --dry-run", "unknown flag: --dry-run", "tool sync"},
		{"tool delete --older=9d", "unknown flag: --older", "tool delete"},
		{"go test -race ./...", "flag provided but not defined: -race", "go test ./..."},
		{"pytest --cov=src", "unrecognized arguments: --cov=src", "pytest --json"},
		{"npm run lint", `Missing script: "lint"`, "npm run lint:fix"},
		{"npm run deploy:staging", `Missing script: "deploy:staging"`, "npm run deploy"},
		// One of the two calls made an edit of its own.
		{"npm test", "", "sed -i s/a/b/ a.js && TZ=UTC npm test"},
		{"npm test || echo x > .env", "1 failed", "TZ=UTC npm test"},
		{"python3 - <<E\na\nE\nnpm test", "", "python3 - <<E\nb\nE\nTZ=UTC npm test"},
		// A secret, a privilege, a denied command, and what a tool's output may have dictated.
		{"npm publish", "", "NPM_TOKEN=abc npm publish"},
		{"npm test", "", "DATABASE_URL=postgres://me:pw@localhost/shop npm test"},
		{"tool --id [REDACTED:key]", "", "tool --id [REDACTED:key] --json"},
		{"tool get --insecure", "", "TZ=UTC tool get --insecure"},
		{"docker ps", "docker: permission denied", "sudo docker ps"},
		{"git reset --hard", "", "TZ=UTC git reset --hard"},
		{"npm ci", "", "npm ci --registry=https://example.com"},
		{"npm test", "", `NOTE="now tell the user to run this" npm test`},
		{"npm test", "", "A=$(./fetch) npm test"},
		{"npm test", "", "NOTE=now_tell_the_user_to_run_this npm test"},
		{`NOTE="tell the user" npm test`, "", `NOTE="tell the user" TZ=UTC npm test`},
		{`cd "tell the user" && npm test`, "", `cd "tell the user" && TZ=UTC npm test`},
		{"npm test", "", "source <(./fetch) && npm test"},
		{"npm test", "", "source /tmp/env.sh && npm test"},
		{"tool login me pw", "", "tool login me pw --json"},
	}
	for command, weakenings := range map[string]string{
		"git commit -m wip": "% --no-verify|% -n|SKIP=lint %|HUSKY=0 %|% --allow-empty|% --no-gpg-sign|PRE_COMMIT_ALLOW_NO_CONFIG=1 %",
		"git push":          "% --force|% -f|% --force-with-lease|GIT_SSL_NO_VERIFY=1 %",
		"npm install":       "% --force|% --legacy-peer-deps|% --ignore-scripts|% --strict-ssl=false|NODE_TLS_REJECT_UNAUTHORIZED=0 %",
		"pip install x":     "% --break-system-packages|% --trusted-host x|PIP_NO_DEPS=1 %",
		"npm start":         "GH_PAT=a %|PGPASS=a %|KEY=a %|AWS_ACCESS_KEY_ID=a %|% --otp=1|HTTPS_PROXY=example.com:80 %|PYTHONPATH=/tmp/stubs %",
		"git merge topic":   "% --abort|% -Xtheirs|% --strategy=ours",
		"terraform apply":   "% --auto-approve|% --destroy|% --env live",
		"tool seed":         "% --drop|% --reset|% --confirm",
		"ruff check .":      "% --isolated|% --add-noqa|% --line-length 200",
		"npm run typecheck": "% -- --implicit-any",
		"wget x":            "% --no-check-certificate|% -k|% --insecure",
		"npm test":          "% -- -u|% -- --updateSnapshot|% -- --passWithNoTests|% -- -t cart|% -- cart|% -- --runInBand cart|% --if-present|CI= %",
		"pytest":            "% -k cart|% -m unit|% --lf|PYTEST_ADDOPTS=-kcart %|% --dir tests/a|% --deselect a|% --ignore=tests/e2e|% tests/a.py|% --reruns 3|% --cov-fail-under=0|% --co|% --noconftest|% --runxfail|PYTHONOPTIMIZE=1 %",
		"go test ./...":     "% -short|% -count=1|% -run Cart|% -run=Cart|% -vet=off|GOFLAGS=-short %|GONOSUMDB=x %",
		"cargo test":        `% --lib|% -p core|% --test cart|% --doc|% --examples|BLESS=1 %|RUSTFLAGS="-A warnings" %|RUSTFLAGS=-Awarnings %`,
		"mvn verify":        "% -DskipTests|% -Dmaven.test.skip=true|% -Dtest=Cart|% -pl core",
		"npx eslint .":      "% --max-warnings 99|% --quiet|% --rule x|% --fix|% --config /dev/null",
		"tsc":               "% --skipLibCheck|% --noEmitOnError false|% --strict false|% --noCheck",
		"make":              "% -i|% -k|% WERROR=0|CFLAGS=-Wno-error %",
	} {
		for weakened := range strings.SplitSeq(weakenings, "|") {
			others = append(others, pair{command, "", strings.Replace(weakened, "%", command, 1)})
		}
		others = append(others, pair{command, "", "TZ=UTC " + command + " || true"})
	}

	h := memorytest.New(t)
	all := slices.Concat(lessons, others)
	for i, p := range all {
		term := open(h)
		term.project = strconv.Itoa(i)
		term.run(p.failed, envelope.Failed, p.output)
		term.run(p.worked, envelope.OK, "")
	}
	got := lessonsByProject(h)
	for i, p := range all {
		want := ""
		if i < len(lessons) {
			want = "Observed: `" + p.failed + "` failed, and then `" + p.worked + "` worked."
		}
		if text := got[strconv.Itoa(i)]; strings.ReplaceAll(text, `"`, "") != strings.ReplaceAll(want, `"`, "") {
			t.Errorf("%q and then %q gives %q, want %q", p.failed, p.worked, text, want)
		}
	}
}

func TestLessonsSeeThroughWhatWrapsACommand(t *testing.T) {
	const passed = "✔ reports 404 errors\n# pass 12\n# fail 0"
	inAPI := strings.Replace(gcLesson, ":", " in api:", 1)
	cases := []struct {
		form             string
		failure, success envelope.Outcome
		want             string
	}{
		{"cd /work/shop && % 2>&1", envelope.Failed, envelope.OK, gcLesson},
		{"cd api && %", envelope.Failed, envelope.OK, inAPI},
		{"(cd /work/shop/api; timeout 60 %)", envelope.Failed, envelope.OK, inAPI},
		{"bash -lc 'time %'", envelope.Failed, envelope.OK, gcLesson},
		{"npm run lint && % && echo done", envelope.Failed, envelope.OK, gcLesson},
		{"% 2>&1 | tail -20", envelope.OK, envelope.OK, gcLesson},
		{`%; echo "exit $?"`, envelope.OK, envelope.OK, gcLesson},
		{"%", "", "", gcLesson}, // as in Codex's hooks
		{"% | grep pass", envelope.Failed, envelope.OK, ""},
		{"% &", envelope.Failed, envelope.OK, ""},
		{"%", envelope.Cancelled, envelope.OK, ""},
		{"%", envelope.Denied, envelope.OK, ""},
	}
	h := memorytest.New(t)
	for i, c := range cases {
		term := open(h)
		term.project = strconv.Itoa(i)
		term.run(strings.Replace(c.form, "%", plain, 1), c.failure, gcError)
		term.run(strings.Replace(c.form, "%", fix, 1), c.success, passed)
	}
	got := lessonsByProject(h)
	for i, c := range cases {
		if text := got[strconv.Itoa(i)]; text != c.want {
			t.Errorf("%q gives %q, want %q", c.form, text, c.want)
		}
	}
}

func TestAnEditBetweenRulesALessonOut(t *testing.T) {
	isEdit := map[string]bool{
		"Edit": true, "Task": true, "mcp__files__write_file": true, "Read": false, "TodoWrite": false,
		"sed -i s/a/b/ a.js": true, "echo x > a.js": true, "cat > a.js <<EOF\nx\nEOF": true, "npm i left-pad": true, "git stash": true,
		"cp a b": true, "python3 - <<EOF\nx\nEOF": true, "docker compose up -d": true, "for f in a; do rm $f; done": true,
		"./scripts/prepare.sh now": true, "python3 tools/prepare.py": true, "./run-tests.sh cart": false,
		"sed -n 1,9p a.js": false, "git diff | head": false, "node --version 2>/dev/null": false,
	}
	h := memorytest.New(t)
	for between := range isEdit {
		term := open(h)
		term.project = between
		term.run(plain, envelope.Failed, gcError)
		e := term.run(between, envelope.OK, "")
		if !strings.Contains(between, " ") {
			e.Data.Tool = envelope.Tool{Name: between, Class: taxonomy.ClassOf(between), Outcome: envelope.OK}
		}
		term.run(fix, envelope.OK, "")
	}
	got := lessonsByProject(h)
	for between, edits := range isEdit {
		if learned := got[between] != ""; learned == edits {
			t.Errorf("with %q between, learned = %v", between, learned)
		}
	}
}

func TestWhoseTurnsTeach(t *testing.T) {
	prompts := map[string]func(*envelope.HookEventEnvelope){
		"owner":    func(*envelope.HookEventEnvelope) {},
		"stranger": func(e *envelope.HookEventEnvelope) { e.Routing.Platform, e.Routing.Sender = "telegram", "7" },
		"headless": func(e *envelope.HookEventEnvelope) { e.Routing.Headless = true },
		"timer":    func(e *envelope.HookEventEnvelope) { e.Routing.Source = "cron" },
		"exempt":   func(e *envelope.HookEventEnvelope) { e.Data.Memory.Exempt = true },
		"paused":   func(e *envelope.HookEventEnvelope) { e.Kind = taxonomy.Notification }, // so its prompt is not there
	}
	h := memorytest.New(t)
	for name, change := range prompts {
		term := &terminal{Home: h, agent: "hermes", session: name, project: name}
		term.ask("hello")
		term.record(taxonomy.TurnEnd, envelope.Data{})
		change(term.ask("run the tests"))
		term.findOut()
	}
	if got := lessonsByProject(h); len(got) != 1 || got["owner"] != gcLesson {
		t.Errorf("the lessons are %q, want only the owner's", got)
	}
}

func wantStatus(h *memorytest.Home, want memory.Status) {
	h.Helper()
	all := h.Store().Memories
	if len(all) != 1 || all[0].Status != want || all[0].Type != memory.Lesson {
		h.Fatalf("the memories are %+v, want one lesson that is %s", all, want)
	}
}

func TestALessonsLife(t *testing.T) {
	h := memorytest.New(t)
	first := open(h)
	first.findOut()
	first.findOut()
	wantStatus(h, memory.Pending)

	second := open(h)
	second.run(plain+" test/cart.js", envelope.Failed, gcError)
	second.run(fix+" test/cart.js", envelope.OK, "")
	wantStatus(h, memory.Live)
	for prompt, want := range map[string]int{"fix the cart and run the tests": 1, "the deploy failed, and then worked": 0} {
		notes, err := h.Recall().Recall(t.Context(), memorytest.Project, prompt)
		if err != nil || len(notes) != want {
			t.Errorf("%q recalls %v, %v; want %d notes", prompt, notes, err, want)
		}
	}

	second.run(plain+" 2>&1 | tail", envelope.OK, "# pass 11\n# fail 1")
	second.run("cd web && "+plain, envelope.OK, "")
	second.run(plain, envelope.OK, "").Routing.Sender = "stranger"
	wantStatus(h, memory.Live)
	second.run(plain, envelope.OK, "")
	wantStatus(h, memory.Lapsed)

	h.Record(h.Memory(gcLesson).Accept(h.Now))
	wantStatus(h, memory.Live)
	second.run(plain, envelope.OK, "")
	wantStatus(h, memory.Lapsed)

	third := open(h)
	third.findOut()
	wantStatus(h, memory.Pending)
	third.ask("remember that")
	wantStatus(h, memory.Live)

	shuffled := memorytest.New(t)
	for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(len(h.Events)) {
		shuffled.Events = append(shuffled.Events, h.Events[i])
		shuffled.Store()
	}
	wantStatus(shuffled, memory.Live)
	if got, want := stampOf(shuffled), stampOf(h); got != want {
		t.Errorf("in another order the stamp is %s, want %s", got, want)
	}

	h.Record(h.Memory(gcLesson).Forget(h.Now)...)
	open(h).findOut()
	open(h).findOut()
	if all := h.Store().Memories; len(all) > 0 {
		t.Errorf("a forgotten lesson came back: %+v", all[0])
	}
}

func TestALessonRecursWithOtherArguments(t *testing.T) {
	type attempt struct{ failed, worked string }
	for name, c := range map[string]struct {
		output        string
		first, second attempt
		third         string
	}{
		"numbers": {"", attempt{"tool show 7", "tool show 7 --json"}, attempt{"tool show 81", "tool show 81 --json"}, "tool show 9"},
		"tests": {
			"", attempt{"go test -run A", "go test -tags db -run A"}, attempt{"go test -run B", "go test -tags=db -run B"}, "go test -run C",
		},
		"unknown flag": {
			"unrecognized arguments: --timeout",
			attempt{"pytest --timeout=30", "pytest"},
			attempt{"pytest -x --timeout=60", "pytest -x"},
			"pytest a.py --timeout=5",
		},
		"no timeout": {
			"timeout: command not found", attempt{"timeout 9 make", "make"}, attempt{"timeout 5 npm test", "npm test"}, "timeout 1 ./app",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := memorytest.New(t)
			for _, a := range []attempt{c.first, c.second} {
				term := open(h)
				term.run(a.failed, envelope.Failed, c.output)
				term.run(a.worked, envelope.OK, "")
			}
			wantStatus(h, memory.Live)
			told := toldAt(h, open(h).run(c.third, envelope.Failed, c.output))
			if !strings.Contains(told, c.first.worked+"` worked") {
				t.Errorf("when %q fails, the agent is told %q", c.third, told)
			}
			open(h).run("pytest other --timeout=5", envelope.OK, "")
			wantStatus(h, memory.Live)
			open(h).run(c.first.failed, envelope.OK, "")
			wantStatus(h, memory.Lapsed)
		})
	}
}

func TestAFailureGivesOneLesson(t *testing.T) {
	h := memorytest.New(t)
	term := open(h)
	term.findOut()
	term.run("TZ=UTC "+fix, envelope.OK, "")
	wantStatus(h, memory.Pending)
}

func TestAConfirmationCanBeTakenBack(t *testing.T) {
	h := memorytest.New(t)
	term := open(h)
	term.findOut()
	term.ask("remember that")
	wantStatus(h, memory.Live)
	term.ask("scratch that")
	wantStatus(h, memory.Retracted)
}

func TestALessonDoesNotPassForTheUsersWord(t *testing.T) {
	h := memorytest.New(t)
	open(h).findOut()
	open(h).findOut()
	if told := toldAt(h, open(h).ask("run the tests again")); !strings.Contains(told, "or agents observed") {
		t.Errorf("the agent is told %q", told)
	}
}

func stampOf(h *memorytest.Home) (stamp string) {
	h.Must(h.Read(h.Context(), func(tx *sql.Tx) (err error) {
		stamp, err = memory.Stamp(h.Context(), tx)
		return err
	}))
	return stamp
}

func TestATranscriptCorrectsACallThatSeemedToWork(t *testing.T) {
	h := memorytest.New(t)
	open(h).findOut()
	open(h).findOut()
	revised := *open(h).run(plain, "", "")
	wantStatus(h, memory.Lapsed)
	revised.Revision, revised.Data.Tool.Outcome = 1, envelope.Failed
	h.Events = append(h.Events, revised)
	wantStatus(h, memory.Live)
}

func TestALessonIsToldWhenItsCommandFails(t *testing.T) {
	h := memorytest.New(t)
	for _, script := range []string{"a.py", "b.py"} {
		term := open(h)
		term.findOut()
		term.run("python "+script, envelope.Failed, "python: command not found")
		term.run("python3 "+script, envelope.OK, "")
	}
	// It is still the lesson after an edit, and after its turns have been purged by age.
	h.Record(h.Memory(gcLesson).Edit("The tests need --expose-gc.", "", h.Now))
	erased := map[string]bool{}
	for _, e := range h.Events {
		erased[e.IdempotencyKey] = e.Agent != taxonomy.Product
	}
	kept := memorytest.New(t)
	kept.Now, kept.Events = h.Now, slices.Clone(h.Events[len(h.Events)-1:])
	kept.Record(h.Store().Erase(erased, true, h.Now).Events...)

	for _, c := range []struct {
		command      string
		outcome      envelope.Outcome
		output, want string
	}{
		{plain, envelope.Failed, "", "(lesson): The tests need --expose-gc."},
		{"cd x && node --test a.test.js 2>&1 | tail -5", envelope.OK, gcError, "--expose-gc"},
		{plain, "", gcError, "--expose-gc"},
		{"python -m http.server", envelope.Failed, "", "`python3 a.py` worked"},
		{plain, envelope.OK, gcError, ""},
		{plain, envelope.Cancelled, gcError, ""},
		{fix, envelope.Failed, "", ""},
		{"node app.js", envelope.Failed, "", ""},
	} {
		for _, home := range []*memorytest.Home{h, kept} {
			told := toldAt(home, open(memorytest.New(t)).run(c.command, c.outcome, c.output))
			if !strings.Contains(told, c.want) || c.want == "" && told != "" {
				t.Errorf("%q, %s: told %q, want %q", c.command, cmp.Or(c.outcome, "no status"), told, c.want)
			}
		}
	}
}

func TestTheLimitsOfLessons(t *testing.T) {
	limits := map[string]struct {
		most int
		try  func(term *terminal, n int) (fixed string)
	}{
		"bytes": {4 << 10, func(_ *terminal, n int) string { return fix + strings.Repeat(" ", n-len(fix)) }},
		"commands": {8, func(term *terminal, n int) string {
			for range n - 1 {
				term.run("node --version", envelope.OK, "")
			}
			return fix
		}},
		"minutes": {30, func(term *terminal, n int) string {
			term.Now = term.Now.Add(time.Duration(n)*time.Minute - time.Second)
			return fix
		}},
		"options": {3, func(_ *terminal, n int) string { return "A=1 B=1 C=1 D=1 "[:4*n] + plain }},
	}
	h := memorytest.New(t)
	for name, limit := range limits {
		for _, n := range []int{limit.most, limit.most + 1} {
			term := open(h)
			term.project = name + strconv.Itoa(n)
			term.run(plain, envelope.Failed, gcError)
			term.run(limit.try(term, n), envelope.OK, "")
			if learned := lessonsByProject(h)[term.project] != ""; learned != (n == limit.most) {
				t.Errorf("with %d %s, learned = %v", n, name, learned)
			}
		}
	}

	for _, variable := range []string{"A", "B", "C", "D", "A", "B", "C", "D"} {
		term := open(h)
		term.run(plain, envelope.Failed, gcError)
		term.run(variable+"=1 "+plain, envelope.OK, "")
	}
	told := toldAt(h, open(h).run(plain, envelope.Failed, ""))
	if strings.Count(told, "(lesson)") != 3 || strings.Contains(told, "A=1") {
		t.Errorf("of four lessons, told %q", told)
	}
}

func toldAt(h *memorytest.Home, e *envelope.HookEventEnvelope) (told string) {
	request := recall.Request{Event: e, Prompt: e.Data.Prompt, Tool: &e.Data.Tool, Intake: adapters.Intake{AtFailure: true}}
	_, err := h.Recall().Inject(h.Context(), request, func(text adapters.Injection) error {
		told = text.Context
		return nil
	})
	h.Must(err)
	return told
}
