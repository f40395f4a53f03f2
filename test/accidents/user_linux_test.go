//go:build slow

package accidents

import (
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/hookledger/hookledger/internal/testenv"
)

// A user has the home folder of testdata/home.sh, and works in its repository "shop".
type user struct {
	*testenv.Machine
	cache string
}

func newUser(t *testing.T) *user {
	u := &user{Machine: testenv.New(t), cache: t.TempDir()}
	u.Env = append(u.Env, "XDG_CACHE_HOME="+u.cache, "TMPDIR="+t.TempDir(), "LC_ALL=C.UTF-8",
		"GIT_AUTHOR_NAME=Dev", "GIT_AUTHOR_EMAIL=dev@example.com", "GIT_COMMITTER_NAME=Dev", "GIT_COMMITTER_EMAIL=dev@example.com",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=maintenance.auto", "GIT_CONFIG_VALUE_0=false")
	return u
}

// newUsers makes the home folder once, and returns a function that gives a user with a copy of it.
func newUsers(t *testing.T) func(*testing.T) *user {
	script, err := os.ReadFile("testdata/home.sh")
	if err != nil {
		t.Fatal(err)
	}
	first := newUser(t)
	if out := first.bash(string(script)); out.Status != 0 {
		t.Fatalf("home.sh: %s", out.Stderr)
	}
	return func(t *testing.T) *user {
		u := newUser(t)
		if out := u.Wait(exec.Command("cp", "-a", first.UserHome+"/.", u.UserHome)); out.Status != 0 {
			t.Fatal(out.Stderr)
		}
		u.Dir = filepath.Join(u.UserHome, "shop")
		return u
	}
}

// eachCommand tries each command of a section of commands.txtar on a user of its own, and returns how many that are.
func eachCommand(t *testing.T, section string, try func(u *user, command string)) (count int) {
	newCopy := newUsers(t)
	for i, command := range commands(t, section) {
		missing := missingProgram(command)
		if missing == "" {
			count++
		}
		// The scratch folders are named after the test, so its name has nothing that a shell would read.
		t.Run(strconv.Itoa(i+1), func(t *testing.T) {
			t.Log(command)
			if missing != "" {
				t.Skipf("needs %s", missing)
			}
			t.Parallel()
			try(newCopy(t), command)
		})
	}
	return count
}

// absolutePath finds a word that starts with a slash.
var absolutePath = regexp.MustCompile(`[\s=<>]["']?/\w+`)

func commands(t *testing.T, section string) (list []string) {
	archive, err := txtar.ParseFile("testdata/commands.txtar")
	if err != nil {
		t.Fatal(err)
	}
	i := slices.IndexFunc(archive.Files, func(f txtar.File) bool { return f.Name == section })
	if i < 0 {
		t.Fatalf("there is no section %q", section)
	}
	for line := range strings.Lines(string(archive.Files[i].Data)) {
		line = strings.TrimSuffix(line, "\n")
		for _, path := range absolutePath.FindAllString(line, -1) {
			if !strings.HasSuffix(path, "/dev") {
				t.Fatalf("%q names a path outside the scratch folders", line)
			}
		}
		switch {
		case strings.HasPrefix(line, "\t"):
			list[len(list)-1] += "\n" + line[1:]
		case line != "" && !strings.HasPrefix(line, "#"):
			list = append(list, line)
		}
	}
	return list
}

// missingProgram returns one of the less common programs that a command uses, if it is not installed.
func missingProgram(command string) string {
	for _, word := range strings.Fields(command) {
		switch word {
		case "curl", "ed", "gawk", "node", "patch", "perl", "python3", "rsync", "sponge", "unzip":
			if _, err := exec.LookPath(word); err != nil {
				return word
			}
		}
	}
	return ""
}

// bash runs a command. Its shell has one variable that the hook does not see, as if from a profile.
func (u *user) bash(command string) testenv.Output {
	cmd := exec.Command("bash", "-c", command)
	cmd.Dir, cmd.Env = u.Dir, append(slices.Clone(u.Env), "FROM_PROFILE=scratch")
	return u.Wait(cmd)
}

// askBash puts a command before the hook as Claude Code would, and returns the denial, if any.
func (u *user) askBash(command string) string {
	return u.ask("claude", "PreToolUse", map[string]any{
		"session_id": "s1", "cwd": u.Dir, "tool_name": "Bash", "tool_input": map[string]string{"command": command},
	})
}

func (u *user) ask(agent, event string, payload any) string {
	text, err := json.Marshal(payload)
	if err != nil {
		u.T.Fatal(err)
	}
	return u.Hook(string(text), agent, event)
}

// A file's content is its target if it is a link.
type file struct {
	mode    fs.FileMode
	content string
}

// work returns the links, and the files that hold work, by path.
func (u *user) work() map[string]file {
	files := map[string]file{}
	err := filepath.WalkDir(u.UserHome, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == ".git" && entry.IsDir(), path == u.Home:
			return fs.SkipDir
		case entry.IsDir():
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if entry.Type() == fs.ModeSymlink {
			target, err := os.Readlink(path)
			files[path] = file{info.Mode(), target}
			return err
		}
		content, err := os.ReadFile(path)
		if strings.HasPrefix(string(content), "work") {
			files[path] = file{info.Mode(), string(content)}
		}
		return err
	})
	if err != nil {
		u.T.Fatal(err)
	}
	return files
}
