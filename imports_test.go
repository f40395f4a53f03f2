package hookledger_test

import (
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
)

const module = "github.com/hookledger/hookledger"

func goList(t *testing.T, args ...string) []string {
	t.Helper()
	testenv.DependOnSources(t)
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
		if slices.ContainsFunc([]string{"jsonschema", "nats", "cobra", "sqlite", "zstd", "yaml", "/wiring", "/history", "/model", "/dream", "/ahp", "/rpc", "websocket"}, heavy) ||
			slices.Contains([]string{"net", "net/url", "net/http", "os/user", "runtime/cgo"}, dependency) {
			t.Errorf("hookledger-hook links %s", dependency)
		}
	}
}

// layers lists the folders from the top down. A package is in the layer of its
// longest match, and imports nothing from a layer above.
var layers = [][]string{
	{"cmd", "test", "docs", "api"},
	{"internal", "projector/dream"}, // dream's workers go by the home's settings
	{"."},
	{"projector", "sinks/otlp"}, // otlp reads the hosts' traits
	{"adapters"},
	{"sinks", "internal/ahp/protocol"},
	{"veto"},
	{"normalize"},
	{"schemas"},
	{"envelope"},
	{"taxonomy"},
	{
		"internal/fsx", "internal/gitx", "internal/httpx", "internal/procgroup", "internal/rawjson",
		"internal/records", "internal/terms", "internal/textio", "internal/textx", "internal/when",
	},
}

func layerOf(t *testing.T, importPath string) int {
	t.Helper()
	start := path.Clean("." + strings.TrimPrefix(importPath, module))
	for folder := start; folder == start || folder != "."; folder = path.Dir(folder) {
		for i, layer := range layers {
			if slices.Contains(layer, folder) {
				return i
			}
		}
	}
	t.Fatalf("%s is in no layer", importPath)
	return 0
}

func TestImportsPointDown(t *testing.T) {
	for _, line := range goList(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...") {
		paths := strings.Fields(line)
		for _, imported := range paths[1:] {
			if strings.HasPrefix(imported, module) && layerOf(t, imported) < layerOf(t, paths[0]) {
				t.Errorf("%s imports %s", paths[0], imported)
			}
		}
	}
}
