package config_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"github.com/hookledger/hookledger/internal/home"
)

func loadSink(t *testing.T, lines string) *home.Settings {
	t.Helper()
	h := home.Home{Dir: t.TempDir(), Getenv: func(string) string { return "" }}
	if err := os.WriteFile(h.ConfigPath(), []byte("[[sinks]]\n"+strings.ReplaceAll(lines, "; ", "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	return h.Load()
}

func TestWhatASinkMayHold(t *testing.T) {
	const good = `url = "nats://dev:hunter22x@h"; since = "all"; `
	for lines, want := range map[string]string{
		good + `kinds = ["tool", "memory.*"]; stream = {replicas = 3, max_age = "90d"}`: "",
		`url = "file://x"; since = 2026-01-31`:                                          "",
		`url = "file://x"; since = 2026-01-31T09:00:00Z`:                                "",
		`url = "nats://h"`:                   "since is missing",
		`url = "nats://h"; since = "soon"`:   "is not a time",
		`url = "hunter22x@h"; since = "all"`: "url must be like",
		good + `metadataonly = true`:         `did you mean "sinks.metadata_only"`,
		good + `password = "hunter22x"`:      `unknown key "sinks.password"`,
		good + `token_env = "hunter22x"`:     "name of an environment variable",
		good + `kinds = ["tools"]`:           "is not a kind",
		good + `projects = "shop"`:           "must be a list",
		good + `tls_cert = "c.pem"`:          "go together",
		good + `stream.max_age = "long"`:     "stream.max_age",
		good + `[[sinks]]; ` + good:          "give each a name",
	} {
		if got := fmt.Sprint(loadSink(t, lines).Err); want == "" && got != "<nil>" || !strings.Contains(got, want) || strings.Contains(got, "hunter22x") {
			t.Errorf("%s: %s; want %q", lines, got, want)
		}
	}
}

func TestAURLShowsNoSecret(t *testing.T) {
	for url, want := range map[string]string{
		"nats://hunter22x@h:4222/":                    "nats://h:4222",
		"NATS://dev:hunter22x/@?#@h":                  "nats://h",
		"nats://a:hunter22x@h1,nats://b:hunter22x@h2": "nats://h1,nats://h2",
		"https://h/v1?key=hunter22x":                  "https://h/v1",
		"https://h/v1?to=a@b&key=hunter22x":           "https://h/v1",
		"file:///mnt/a@b":                             "file:///mnt/a@b",
	} {
		s := loadSink(t, fmt.Sprintf(`url = %q; since = "all"`, url))
		if s.Err != nil {
			t.Fatal(s.Err)
		}
		u := s.Sinks[0].URL
		asTOML, _ := toml.Marshal(s.Config) // a failure shows next
		asJSON, _ := json.Marshal(s.Config)
		for _, shown := range []string{string(asTOML), string(asJSON), fmt.Sprintf("%v", s.Sinks), u.Scrub("dial " + url)} {
			if u.String() != want || !strings.Contains(shown, want) || strings.Contains(shown, "hunter22x") || u.Reveal() != url {
				t.Errorf("%s is shown as %s, and in %s", url, u, shown)
			}
		}
	}
}
