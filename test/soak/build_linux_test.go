//go:build slow

package soak

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
)

const sabotagePackage = "internal/sabotage"

var (
	packageClause = regexp.MustCompile(`(?m)^package \w+`)
	clockCall     = regexp.MustCompile(`\btime\.(Now|Since|Until)\b`)
	buildDir      string
)

const sabotagedLock = `
func Lock(ctx context.Context, path string, wait time.Duration) (func(), error) {
	if sabotage.Broken(path) {
		return func() {}, MkdirAll(filepath.Dir(path))
	}
	unlock, err := soundLock(ctx, path, wait)
	if err == nil {
		sabotage.Locked()
	}
	return unlock, err
}
`

func TestMain(m *testing.M) {
	status := m.Run()
	if buildDir != "" {
		_ = os.RemoveAll(buildDir)
	}
	os.Exit(status)
}

// programs returns the folder of both programs, built with testdata/sabotage.go
// laid over them. So the programs that are shipped need no switch for it.
func programs(t *testing.T) string {
	if testing.Short() {
		t.Skip("it runs the built programs")
	}
	if os.Getenv(insideVariable) == "" {
		testenv.DependOnSources(t)
		if err := build(); err != nil {
			t.Fatal(err)
		}
	}
	return cmp.Or(os.Getenv(insideVariable), buildDir)
}

var build = sync.OnceValue(func() (err error) {
	if buildDir, err = os.MkdirTemp("", "hookledger-soak-"); err != nil {
		return err
	}
	sources, err := goCommand("list", "-deps", "-f", `{{if and .Module .Module.Main}}{{range .GoFiles}}{{$.Dir}}/{{.}}{{"\n"}}{{end}}{{end}}`)
	if err != nil {
		return err
	}
	root := testenv.Root()
	replace := map[string]string{filepath.Join(root, sabotagePackage, "sabotage.go"): filepath.Join(root, "test/soak/testdata/sabotage.go")}
	for path := range strings.Lines(sources) {
		path = strings.TrimSpace(path)
		source, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		if changed := sabotaged(string(source)); changed != "" {
			replace[path] = filepath.Join(buildDir, fmt.Sprint(len(replace), ".go"))
			if err := os.WriteFile(replace[path], []byte(changed), 0o600); err != nil {
				return err
			}
		}
	}
	overlay := filepath.Join(buildDir, "overlay.json")
	content, err := json.Marshal(struct{ Replace map[string]string }{replace})
	if err = errors.Join(err, os.WriteFile(overlay, content, 0o600)); err == nil {
		_, err = goCommand("build", "-overlay", overlay, "-ldflags=-w", "-o", buildDir+"/")
	}
	return err
})

// sabotaged returns a file's source as the soak builds it, with its lines where
// they were, or "" if it stays as it is.
func sabotaged(source string) string {
	changed := clockCall.ReplaceAllString(source, "sabotage.$1")
	if packageClause.FindString(source) == "package fsx" && strings.Contains(source, "\nfunc Lock(") {
		changed = strings.Replace(changed, "\nfunc Lock(", "\nfunc soundLock(", 1) + sabotagedLock
	}
	if changed == source || !strings.Contains(source, `"time"`) {
		return ""
	}
	at := packageClause.FindStringIndex(changed)[1]
	return changed[:at] + `; import "github.com/hookledger/hookledger/` + sabotagePackage + `"` + changed[at:] + "\nvar _, _ = time.Now, sabotage.Now\n"
}

// goCommand runs a go command on the two programs.
func goCommand(args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.Command("go", append(args, "./cmd/hookledger", "./cmd/hookledger-hook")...)
	cmd.Dir, cmd.Stderr = testenv.Root(), &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("go %s: %w\n%s", args[0], err, &stderr)
	}
	return string(out), err
}
