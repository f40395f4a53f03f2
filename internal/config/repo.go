package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/veto"
)

// RepoFile is the name of a repository's own file.
const RepoFile = ".hookledger.toml"

// Repo is a repository's own .hookledger.toml. Anyone may have written it, so
// it can only add veto rules and switch capture off.
type Repo struct {
	Capture struct {
		Mode hookledger.Capture `toml:"mode"`
	} `toml:"capture"`
	Veto struct {
		Sets  []string          `toml:"sets"`
		Rules []veto.CustomRule `toml:"rules"`
	} `toml:"veto"`
}

// LoadRepo reads a repository's file. What it could read holds even with an
// error, and a slip in what may be an opt-out switches capture off.
func LoadRepo(path string) (r Repo, err error) {
	source, err := fsx.ReadSmall(path, 64<<10)
	if errors.Is(err, fs.ErrNotExist) {
		return r, nil
	} else if err != nil {
		info, statErr := os.Stat(path)
		if statErr == nil && info.Mode().IsRegular() {
			return r.optedOut(err)
		}
		return r, err
	}
	if warnings, err := decode(path, source, &r); err != nil || len(warnings) > 0 {
		// A key that it may not set must not cost it the ones that it may.
		r = Repo{}
		text := textOf(source)
		readable := []byte(strings.ToValidUTF8(text, "?"))
		_ = toml.Unmarshal(readable, &r) // reported below
		r.Veto.Sets, r.Veto.Rules = soundRules(readable)
		err = fmt.Errorf("%w; this file can only set capture.mode = \"off\" and add [[veto.rules]] and veto.sets",
			cmp.Or(err, errors.New(strings.Join(warnings, "; "))))
		mayOptOut := strings.Contains(strings.ToLower(text), "capture") || len(privacyLines(source)) > 0
		if mayOptOut || !textx.IsText(text) {
			return r.optedOut(err)
		}
		return r, err
	}
	if mode := r.Capture.Mode; mode != "" && mode != hookledger.CaptureOff {
		err = fmt.Errorf("%s: capture.mode can only be \"off\" here", path)
		if mode == hookledger.CaptureFull {
			return r, err // which is plainly no opt-out
		}
		return r.optedOut(err)
	}
	if err := (veto.Policy{Custom: r.Veto.Rules, Sets: r.Veto.Sets}).Validate(); err != nil {
		return r, fmt.Errorf("%s: %w", path, err)
	}
	return r, nil
}

func (r Repo) optedOut(fault error) (Repo, error) {
	r.Capture.Mode = hookledger.CaptureOff
	return r, fmt.Errorf("%w; until it is fixed, nothing is recorded there", fault)
}
