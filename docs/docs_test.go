// Package docs holds the manual. Its tests keep the manual true to the code.
package docs

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/home"
)

func read(t *testing.T, path string) string {
	t.Helper()
	b, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(b)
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
