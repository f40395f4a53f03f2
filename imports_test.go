package hookledger_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/hookledger/hookledger"

func goList(t *testing.T, args ...string) []string {
	t.Helper()
	out, err := exec.Command("go", append([]string{"list"}, args...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}

// Each of these would be initialized twice for every tool call.
func TestTheSlimProgramLinksNothingHeavy(t *testing.T) {
	for _, dependency := range goList(t, "-deps", "./cmd/hookledger-hook") {
		heavy := func(name string) bool { return strings.Contains(dependency, name) }
		if slices.ContainsFunc([]string{"jsonschema", "nats", "cobra", "sqlite", "zstd", "yaml", "/wiring", "/history", "/model", "/extract"}, heavy) ||
			slices.Contains([]string{"net", "net/http", "os/user", "runtime/cgo"}, dependency) {
			t.Errorf("hookledger-hook links %s", dependency)
		}
	}
}

// level returns a package's place in the architecture, from the top.
func level(path string) int {
	path = strings.TrimPrefix(path, module) + "/"
	// These are the private halves of the public folders of their names.
	path = strings.NewReplacer("/internal/projector/", "/projector/", "/internal/sinks/", "/sinks/").Replace(path)
	// The grammar of times imports nothing of ours, and search needs it.
	path = strings.Replace(path, "/internal/when/", "/internal/base/", 1)
	levels := []string{"/cmd/", "/internal/", "", "/projector/", "/internal/memory/", "/adapters/", "/sinks/", "/veto/", "/normalize/", "/schemas/", "/envelope/", "/taxonomy/", "/internal/base/"}
	for i, prefix := range slices.Backward(levels) {
		if prefix != "" && strings.HasPrefix(path, prefix) || prefix == "" && path == "/" {
			return i
		}
	}
	return -1
}

func TestImportsPointDown(t *testing.T) {
	for _, line := range goList(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...") {
		paths := strings.Fields(line)
		for _, imported := range paths[1:] {
			if strings.HasPrefix(imported, module) && (level(imported) < level(paths[0]) || level(paths[0]) < 0) {
				t.Errorf("%s imports %s", paths[0], imported)
			}
		}
	}
}
