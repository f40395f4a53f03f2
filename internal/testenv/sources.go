package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// DependOnSources makes go test run this package's tests again after a change to
// any of the module's sources. Its cache sees only what the test process itself
// imports or looks at, and not what a go command that it starts does.
func DependOnSources(t testing.TB) {
	t.Helper()
	if err := statSources(); err != nil {
		t.Fatal(err)
	}
}

const sourcesFormat = `{{range .GoFiles}}{{$.Dir}}/{{.}}
{{end}}{{range .EmbedFiles}}{{$.Dir}}/{{.}}
{{end}}`

var statSources = sync.OnceValue(func() error {
	cmd := exec.Command("go", "list", "-e", "-find", "-f", sourcesFormat, "./...")
	cmd.Dir, cmd.Env = Root(), goEnv
	out, err := cmd.Output()
	if err != nil {
		return fmt.Errorf("go list: %w", err)
	}
	paths := strings.Split(strings.TrimSpace(string(out)), "\n")
	paths = append(paths, filepath.Join(Root(), "go.mod"))
	for _, path := range paths {
		// The calls are all that matters. A folder's time changes when it gains a file.
		_, _ = os.Stat(path)
		_, _ = os.Stat(filepath.Dir(path))
	}
	return nil
})
