package home

import (
	"os"
	"strings"
	"testing"

	"github.com/hookledger/hookledger"
)

func TestABrokenConfigKeepsContentOnlyIfItsPrivacySettingsStand(t *testing.T) {
	const good = "[capture]\nexclude_paths = [\n  '/a',\n]\n[memory]\nmode = 'full'\n"
	h := Home{Dir: t.TempDir(), Getenv: func(string) string { return "x" }}
	load := func(text string) *Settings {
		if err := os.WriteFile(h.ConfigPath(), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return h.Load()
	}
	if err := h.Remember(load(good), func() bool { return true }); err != nil {
		t.Fatal(err)
	}
	with := func(old, text string) string { return strings.Replace(good, old, text, 1) }
	for text, want := range map[string]hookledger.Capture{
		good + "[model]\nname = unquoted\n":                     hookledger.CaptureFull,
		with("'full'", "'ful'"):                                 hookledger.CaptureFull,
		"no TOML at all":                                        hookledger.CaptureFull,
		with("[memory]", "exclude_project = ['/b']\n[memory]"):  hookledger.CaptureMetadata,
		with("'/a',", "'/a',\n  /b,"):                           hookledger.CaptureMetadata,
		with("'/a',", "'/a',\n  '/b',") + "[model]\nname = m\n": hookledger.CaptureMetadata,
		good + "exclude_projects = ['/b']\n":                    hookledger.CaptureMetadata,
		good + "[redact]\npatterns = ['(']\n":                   hookledger.CaptureMetadata,
		good + "[redcat]\npatterns = ['x']\n":                   hookledger.CaptureMetadata,
		"mode = 'off'\n" + good:                                 hookledger.CaptureMetadata,
		"\x00":                                                  hookledger.CaptureMetadata,
	} {
		if s := load(text); s.Err == nil || s.Capture.Mode != want || len(s.Capture.ExcludePaths) != 1 {
			t.Errorf("%q: capture is %+v, want %s; the error is %v", text, s.Capture, want, s.Err)
		}
	}
}

func TestAConfigThatIsABrokenLinkKeepsItsExclusions(t *testing.T) {
	h := Home{Dir: t.TempDir(), Getenv: func(string) string { return "x" }}
	if err := h.Remember(&Settings{source: []byte("[capture]\nexclude_paths = ['/a']\n")}, func() bool { return true }); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(h.Path("dotfiles", "moved.toml"), h.ConfigPath()); err != nil {
		t.Skip(err)
	}
	if s := h.Load(); s.Err == nil || s.Capture.Mode != hookledger.CaptureMetadata || len(s.Capture.ExcludePaths) != 1 {
		t.Errorf("capture is %+v, and the error is %v", s.Capture, s.Err)
	}
}

func TestAConfigThatAnEarlierReleaseTookStillKeepsContent(t *testing.T) {
	const text = "[capture]\nexclude_paths = ['/a']\n[[sinks]]\nurl = 'nats://h'\nsince = 'all'\nstream.max_age = '6M'\n"
	h := Home{Dir: t.TempDir(), Getenv: func(string) string { return "x" }}
	if err := h.Remember(&Settings{source: []byte(text)}, func() bool { return true }); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(h.ConfigPath(), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	s := h.Load()
	if s.Err == nil || !strings.Contains(s.Err.Error(), "may be minutes or months") {
		t.Errorf("the error is %v", s.Err)
	}
	if s.Capture.Mode != hookledger.CaptureFull || len(s.Capture.ExcludePaths) != 1 {
		t.Errorf("capture is %+v", s.Capture)
	}
}
