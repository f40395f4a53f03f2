package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/pelletier/go-toml/v2"

	"github.com/hookledger/hookledger/internal/testenv"
)

const (
	sampleRepo = `[capture]
mode = "off"

[[veto.rules]]
name = "no-publish"
program = "npm"
subcommand = "publish"
message = """
Ask Zoë.
Releases come from CI."""
`
	sampleConfig = sampleRepo + `
[model]
since = 2026-01-31

[[sinks]]
url = "nats://dev:secret@127.0.0.1:4222"
since = "all"
projects = ["github.com/acme/*"]
stream = { max_age = "30d" }
`
)

func saveAs(t testing.TB, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// load reads and checks a config.
func load(path string) (*Config, error) {
	source, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	c, _, err := Decode(path, source)
	if err != nil {
		return c, err
	}
	return c, errors.Join(c.PrepareRecording(), c.CheckServices())
}

func TestAFileMeansTheSameHoweverItIsSaved(t *testing.T) {
	for sample, read := range map[string]func(path string) (any, error){
		sampleConfig: func(path string) (any, error) { return load(path) },
		sampleRepo:   func(path string) (any, error) { return LoadRepo(path) },
	} {
		meaning := func(text string) string {
			settings, err := read(saveAs(t, "f.toml", text))
			if err != nil {
				return err.Error()
			}
			shown, _ := toml.Marshal(settings)
			return string(shown)
		}
		want := meaning(sample)
		if !strings.Contains(want, `Ask Zoë.\nReleases`) {
			t.Fatal(want)
		}
		for name, text := range testenv.Saved(sample) {
			if diff := cmp.Diff(want, meaning(text)); diff != "" {
				t.Errorf("%s:\n%s", name, diff)
			}
		}
		for _, text := range []string{strings.ReplaceAll(sample, "ë", "\xeb"), testenv.Saved(sample)["UTF-16LE"][2:]} {
			if got := meaning(text); !strings.Contains(got, "save it as UTF-8") {
				t.Errorf("in another encoding: %s", got)
			}
		}
	}
}

func TestEverySinceTakesTheSameSpellings(t *testing.T) {
	for _, since := range []string{
		`2026-01-31`, `"2026-01-31"`, `2026-01-31T00:00:00`, `2026-01-31 01:00:00+01:00`, `2026-01-31T00:00:00Z`, `20260131`, `"31 Jan 2026"`,
	} {
		s, loadErr := load(saveAs(t, "f.toml", fmt.Sprintf("[model]\nsince = %s\n[[sinks]]\nurl = 'file:///x'\nsince = %[1]s", since)))
		if loadErr != nil {
			t.Fatal(loadErr)
		}
		for _, start := range []Since{s.Model.Start(), s.Sinks[0].Start()} {
			if got, err := start.Time(time.Now().UTC()); err != nil || !got.Equal(time.Date(2026, 1, 31, 0, 0, 0, 0, time.UTC)) {
				t.Errorf("since = %s gives %v, %v", since, got, err)
			}
		}
	}
}

// eachKey visits every key, with the table headers that lead to it.
func eachKey(t reflect.Type, path []string, headers string, visit func(headers string, path []string)) {
	for _, name := range keysOf(t) {
		key := append(slices.Clone(path), name)
		visit(headers, key)
		inner, header := typeAt(t, []string{name}), "[%s]\n"
		switch inner.Kind() {
		case reflect.Slice:
			header = "[[%s]]\n"
		case reflect.Map:
			inner, key = inner.Elem(), append(key, "x")
		default:
		}
		eachKey(inner, key, headers+fmt.Sprintf(header, strings.Join(key, ".")), visit)
	}
}

func TestEveryMisspelledKeyIsNamedWithTheRightOne(t *testing.T) {
	for _, root := range []reflect.Type{reflect.TypeFor[Config](), reflect.TypeFor[Repo]()} {
		tried := 0
		eachKey(root, nil, "", func(headers string, key []string) {
			table, name := key[:len(key)-1], key[len(key)-1]
			for _, wrong := range []string{name[1:2] + name[:1] + name[2:], name + name[len(name)-1:], strings.ReplaceAll(name, "_", "-")} {
				full := strings.Join(append(slices.Clone(table), wrong), ".")
				forms := []string{headers + wrong + " = 1", headers + "[" + full + "]"}
				if len(table) == 1 && !strings.Contains(headers, "[[") {
					forms = append(forms, full+" = 1", table[0]+" = { "+wrong+" = 1 }")
				}
				for _, text := range forms {
					if slices.Contains(keysOf(typeAt(root, table)), wrong) {
						break
					}
					_, err := decode("f", []byte(text), reflect.New(root).Interface())
					if want := fmt.Sprintf("unknown key %q: did you mean %q", full, strings.Join(key, ".")); !strings.Contains(fmt.Sprint(err), want) {
						t.Errorf("%q gives %v, want %s", text, err, want)
					}
					tried++
				}
			}
		})
		if tried < 30 {
			t.Errorf("only %d misspellings of %v were tried", tried, root)
		}
	}
}

func TestWhatIsHardToSeeIsLocated(t *testing.T) {
	for text, want := range map[string]string{
		"user\u00a0= 'a'":          "f:1:5: ",
		"\nuser = “a”":             "f:2:8: ",
		"```toml\nuser = 'a'\n```": "f:1:1: ",
	} {
		if _, err := decode("f", []byte(text), Default()); !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

func TestARepositoryStaysUnrecordedInALegacyEncoding(t *testing.T) {
	if r, err := LoadRepo(saveAs(t, "f.toml", "# priv\xe9\n"+sampleRepo)); r.Capture.Mode != "off" || err == nil {
		t.Errorf("capture is %q, with the error %v", r.Capture.Mode, err)
	}
}

func FuzzURL(f *testing.F) {
	f.Add("nats", "dev", "p?/,#")
	f.Add("https", "", "%zz")
	f.Fuzz(func(t *testing.T, scheme, user, rest string) {
		if scheme != "nats" && scheme != "https" || strings.ContainsAny(user, "/?") || strings.Contains(rest, "://") ||
			scheme == "https" && strings.Contains(rest, "/") || strings.Contains(user+rest, "hunter2") {
			return // then it is not user information that follows
		}
		u := NewURL(scheme + "://" + user + ":hunter2" + rest + "@host:1/path")
		if shown := u.String() + u.Scrub("dial "+u.Reveal()); strings.Contains(shown, "hunter2") {
			t.Errorf("%q is shown as %q", u.Reveal(), shown)
		}
	})
}

func FuzzConfig(f *testing.F) {
	f.Add(sampleConfig)
	f.Add("[captur]\nexclude_paths = ['a/**/[b']\nveto.projects.x.presets = 1")
	f.Fuzz(func(t *testing.T, text string) {
		c := Default()
		if _, err := decode("f", []byte(text), c); err != nil || errors.Join(c.PrepareRecording(), c.CheckServices()) != nil {
			return
		}
		shown, err := toml.Marshal(c)
		if err == nil {
			_, err = decode("shown", shown, Default())
		}
		if err != nil {
			t.Errorf("what config show prints cannot be read back: %v\n%s", err, shown)
		}
	})
}
