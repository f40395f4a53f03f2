// Package docs holds the manual. Its tests keep the manual true to the code.
package docs

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/taxonomy"
	"github.com/hookledger/hookledger/veto"
)

var update = flag.Bool("update", false, "rewrite the generated tables")

func read(t *testing.T, path string) string {
	t.Helper()
	b, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(b)
}

// checkGenerated compares the text between a page's two markers with want.
func checkGenerated(t *testing.T, page, want string) {
	const begin, end = "<!-- generated: go test ./docs -update -->\n", "<!-- end -->\n"
	before, rest, _ := strings.Cut(read(t, page), begin)
	got, after, found := strings.Cut(rest, end)
	switch {
	case !found:
		t.Fatalf("%s has no generated part", page)
	case got == want:
	case *update:
		if err := os.WriteFile(page, []byte(before+begin+want+end+after), 0o644); err != nil {
			t.Fatal(err)
		}
	default:
		t.Errorf("%s does not match the code; run go test ./docs -update", page)
	}
}

func code(names ...string) string { return "`" + strings.Join(names, "`, `") + "`" }

func TestNativeMappings(t *testing.T) {
	var b strings.Builder
	for _, a := range builtin.Adapters() {
		if a.Name == adapters.Generic {
			continue
		}
		fmt.Fprintf(&b, "\n### %s\n\n| Native event | Kind |\n|---|---|\n", a.Name)
		for _, e := range a.Events {
			kind := code(string(e.Kind))
			if e.Echo {
				kind = "judged by the veto, not recorded"
			}
			fmt.Fprintf(&b, "| %s | %s |\n", code(append([]string{e.Name}, e.Aliases...)...), kind)
		}
		b.WriteString("\n")
		f := a.Fields
		for _, item := range []struct {
			label string
			names []string
		}{{"Skipped", a.Noise}, {"Session id", f.Session}, {"Turn id", f.Turn}, {"Platform", f.Platform}, {"Source", f.Source}, {"Model", f.Model}, {"Sender", f.Sender}} {
			if len(item.names) > 0 {
				fmt.Fprintf(&b, "- %s: %s\n", item.label, code(item.names...))
			}
		}
	}
	checkGenerated(t, "reference/taxonomy.md", b.String())
	for _, kind := range taxonomy.Kinds() {
		if !strings.Contains(read(t, "reference/taxonomy.md"), "\n| "+code(string(kind))+" |") {
			t.Errorf("taxonomy.md has no row for %s", kind)
		}
	}
}

func TestVetoRules(t *testing.T) {
	var b strings.Builder
	b.WriteString("| Rule | Denies | Safer way | In `destructive` |\n|---|---|---|---|\n")
	for _, r := range (veto.Policy{Preset: veto.Destructive}).Rules() {
		cell := strings.NewReplacer("|", `\|`).Replace
		fmt.Fprintf(&b, "| `%s` | %s | %s | %s |\n", r.Name, cell(r.Denies), cell(r.Suggestion), map[bool]string{true: "yes", false: "no"}[r.Enabled])
	}
	checkGenerated(t, "reference/veto.md", b.String())
}

func TestRuleSets(t *testing.T) {
	var b strings.Builder
	b.WriteString("| Set | Denies | Rules |\n|---|---|---|\n")
	for _, set := range veto.RuleSets() {
		var names []string
		for _, rule := range set.Rules() {
			names = append(names, rule.Name)
		}
		fmt.Fprintf(&b, "| `%s` | %s | %s |\n", set.Name, set.Covers, code(names...))
	}
	checkGenerated(t, "reference/rules.md", b.String())
}

func pages(t *testing.T) []string {
	t.Helper()
	paths := []string{"../README.md", "../CONTRIBUTING.md"}
	for _, pattern := range []string{"*.md", "reference/*.md"} {
		found, err := filepath.Glob(pattern)
		if err != nil {
			t.Fatal(err)
		}
		paths = append(paths, found...)
	}
	return paths
}

// An example of the user's config starts with a comment that says so.
func TestConfigExamplesAreValid(t *testing.T) {
	examples := 0
	for _, page := range pages(t) {
		for _, m := range regexp.MustCompile("(?s)```toml\n# config.toml\n(.*?)```").FindAllStringSubmatch(read(t, page), -1) {
			home := home.Home{Dir: t.TempDir(), Getenv: func(string) string { return "" }}
			if err := os.WriteFile(home.ConfigPath(), []byte(m[1]), 0o600); err != nil {
				t.Fatal(err)
			}
			if s := home.Load(); s.Err != nil || len(s.Warnings) > 0 {
				t.Errorf("%s: %v %v", page, s.Err, s.Warnings)
			}
			examples++
		}
	}
	if examples == 0 {
		t.Error("no examples were found")
	}
}

func TestEveryPageIsListed(t *testing.T) {
	const index = "reference/README.md"
	for _, page := range pages(t) {
		list, link := "../README.md", "docs/"+page
		if filepath.Dir(page) == ".." {
			continue
		}
		if filepath.Dir(page) == "reference" && page != index {
			list, link = index, filepath.Base(page)
		}
		if !strings.Contains(read(t, list), "("+link+")") {
			t.Errorf("%s does not list %s", list, page)
		}
	}
}

func TestLinks(t *testing.T) {
	for _, page := range pages(t) {
		for _, m := range regexp.MustCompile(`(?:\]\(|src=")([^)":#]*)(?:#([^)]*))?[)"]`).FindAllStringSubmatch(read(t, page), -1) {
			target := page
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(page), m[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s, which is not there", page, m[1])
			} else if m[2] != "" && !slices.Contains(anchors(read(t, target)), m[2]) {
				t.Errorf("%s links to %s#%s, but no heading has that name", page, m[1], m[2])
			}
		}
	}
}

var fenced = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")

// anchors names a page's headings as GitHub does.
func anchors(page string) (names []string) {
	dropped := regexp.MustCompile(`[^\pL\pN_ -]`)
	for _, m := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(fenced.ReplaceAllString(page, ""), -1) {
		names = append(names, strings.ReplaceAll(dropped.ReplaceAllString(strings.ToLower(m[1]), ""), " ", "-"))
	}
	return names
}
