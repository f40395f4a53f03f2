package importer

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/adapters/history"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

// Path imports files, the files below folders, and other hookledger homes.
// An error means that the ledger could not be written.
func (im *Importer) Path(ctx context.Context, paths ...string) error {
	f := finder{Importer: im}
	for _, path := range paths {
		if err := f.path(ctx, path); err != nil {
			return err
		}
		// The next may hold the same events, keyed under other rules.
		if err := im.Flush(ctx); err != nil {
			return err
		}
		im.rekeyer = nil
	}
	// Transcripts come last, so that they are matched against any firings.
	return im.transcripts(ctx, f.found, nil)
}

// Hosts imports the history of every host on this machine, or only im.Agent's.
func (im *Importer) Hosts(ctx context.Context) error {
	f := finder{Importer: im}
	for _, agent := range im.machine().Agents() {
		if im.Agent != "" && im.Agent != agent {
			continue
		}
		if err := im.recount(ctx, agent); err != nil {
			return err
		}
		im.Unsupported = append(im.Unsupported, im.machine().Unsupported(agent)...)
		for _, path := range im.machine().Files(agent) {
			f.gather(path, func() ([]*history.Transcript, error) { return im.machine().OpenOwn(ctx, path, agent) })
		}
	}
	return im.transcripts(ctx, f.found, nil)
}

func (im *Importer) machine() history.Machine {
	m := history.Machine{Adapters: im.Options.Adapters}
	if im.Home.Getenv != nil {
		m.Home, m.Getenv = im.Home.UserHome(), im.Home.Getenv
	}
	return m
}

// Stream imports one input, which may be compressed with gzip or zstd.
func (im *Importer) Stream(ctx context.Context, name string, r io.Reader) error {
	t, whole, err := im.machine().OpenStream(name, r, im.Agent)
	if err != nil {
		return im.events(ctx, name, whole)
	}
	t.Modified = im.now()
	return im.transcripts(ctx, []*source{{Transcript: t}}, nil)
}

// A finder imports the files of events that it comes across, and gathers the transcripts.
type finder struct {
	*Importer
	found []*source
}

func (f *finder) path(ctx context.Context, path string) error {
	info, err := os.Stat(path)
	if err != nil {
		f.reject(jsonl.Problem{Path: path}, err)
		return nil
	}
	if !info.IsDir() {
		return f.file(ctx, path)
	}
	found, err := f.folder(ctx, path, map[string]bool{})
	if err == nil && !found {
		f.reject(jsonl.Problem{Path: path}, errors.New("there is nothing to import in this folder"))
	}
	return err
}

// folder follows links to folders, and enters none twice. It reports whether there was anything to import.
func (f *finder) folder(ctx context.Context, dir string, entered map[string]bool) (found bool, err error) {
	resolved, err := filepath.EvalSymlinks(dir)
	if err == nil && entered[resolved] {
		return false, nil
	}
	entered[resolved] = true
	if isHome(dir) {
		return true, f.home(ctx, dir)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		f.reject(jsonl.Problem{Path: dir}, err)
	}
	for _, entry := range entries {
		foundHere, err := f.entry(ctx, filepath.Join(dir, entry.Name()), entered)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return found, err
		}
		found = found || foundHere
	}
	return found, nil
}

func (f *finder) entry(ctx context.Context, path string, entered map[string]bool) (found bool, err error) {
	name := filepath.Base(path)
	// Hosts add to a transcript's name when they archive it.
	mayBeTranscript := hasExtension(name, ".json", ".db", ".sqlite", ".sqlite3", ".txt") || strings.Contains(name, ".jsonl.")
	info, err := os.Stat(path)
	switch {
	case err == nil && info.IsDir():
		return f.folder(ctx, path, entered)
	case err == nil && !info.Mode().IsRegular():
	case hasExtension(name, ".jsonl", ".ndjson"):
		return true, f.file(ctx, path)
	case mayBeTranscript && !mayHoldCredentials(name):
		return f.transcript(ctx, path), nil
	}
	return false, nil
}

func (f *finder) file(ctx context.Context, path string) error {
	if f.transcript(ctx, path) {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		f.reject(jsonl.Problem{Path: path}, err)
		return nil
	}
	defer file.Close()
	return f.Stream(ctx, path, file) // a pipe may yet hold a transcript
}

// transcript gathers what is new in a file. It reports false if no host wrote it.
func (f *finder) transcript(ctx context.Context, path string) bool {
	return f.gather(path, func() ([]*history.Transcript, error) { return f.machine().Open(ctx, path, f.Agent) })
}

// gather is transcript, with a way to open the file.
func (f *finder) gather(path string, open func() ([]*history.Transcript, error)) bool {
	if info, err := os.Stat(path); err == nil && f.loadCheckpoint(checkpointName(path, nil)).Version == fsx.Version(info) {
		f.Counts.Unchanged++
		return true
	}
	transcripts, err := open()
	if errors.Is(err, history.ErrFormat) {
		return false
	} else if err != nil {
		f.reject(jsonl.Problem{Path: path}, err)
	}
	f.found = append(f.found, f.changed(transcripts, nil)...)
	return true
}

// home imports the events of another home, which may have none.
func (f *finder) home(ctx context.Context, dir string) error {
	if f.EnterHome != nil {
		if err := f.EnterHome(ctx, dir); err != nil {
			return err
		}
	}
	// Any reader stores what waits in a spool, unless the home cannot be written.
	spool := filepath.Join(dir, "data", "spool")
	waiting, _ := fs.Glob(os.DirFS(spool), "*/*/*.json") // the pattern is valid
	if len(waiting) > 0 {
		f.reject(jsonl.Problem{Path: spool},
			errors.New("its events were left out; run hookledger sync in a copy of that home that can be written, and import the copy"))
	}
	sessions := filepath.Join(dir, "sessions")
	_, err := os.Stat(sessions)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return f.carryHome(ctx, dir, func() error { return f.path(ctx, sessions) })
}

// isHome knows a home by any of several files, since one may be lost.
func isHome(dir string) bool {
	exists := func(names ...string) bool {
		_, err := os.Stat(filepath.Join(dir, filepath.Join(names...)))
		return err == nil
	}
	if exists("data", "origin.copy.json") {
		return true
	}
	if !exists("sessions") {
		return false
	}
	return exists("data", "origin.json") || exists("data", "origin.lock") || exists("state", "keys")
}

func hasExtension(name string, extensions ...string) bool {
	name = strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(name), ".zst"), ".gz")
	return slices.Contains(extensions, filepath.Ext(name))
}

// mayHoldCredentials keeps a walk over a host's folder from even opening its logins.
func mayHoldCredentials(name string) bool {
	return slices.ContainsFunc([]string{"auth", "cred", "token", "secret", "account"}, func(word string) bool {
		return strings.Contains(strings.ToLower(name), word)
	})
}
