package home

import (
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/rawjson"
	"github.com/hookledger/hookledger/taxonomy"
)

const maxPathBytes = 4096

// namedPaths yields what may be a path in an event: the values of keys that are
// called like one, and then each word of a command. It passes over the relative
// paths that isIrrelevant, which may be nil, picks.
func (s *Settings) namedPaths(e *envelope.HookEventEnvelope, isIrrelevant func(relative string) bool) iter.Seq[string] {
	return func(yield func(string) bool) {
		dir := callDir(e)
		give := func(path string) bool {
			path = expandTilde(strings.TrimPrefix(path, "file://"), s.userHome)
			if path == "" || len(path) >= maxPathBytes {
				return true
			}
			if filepath.IsAbs(path) {
				return yield(path)
			}
			if isIrrelevant != nil && isIrrelevant(path) {
				return true
			}
			return yield(filepath.Join(dir, path))
		}
		tool := &e.Data.Tool
		paths := slices.Concat(tool.Paths, pathValues(tool.Input))
		if e.Kind == taxonomy.Notification || e.Kind == taxonomy.Unknown {
			paths = append(paths, pathValues(e.Raw)...)
		}
		for _, path := range paths {
			if !give(path) {
				return
			}
		}
		for word := range strings.FieldsFuncSeq(homeAsTilde(tool.Command), separatesWords) {
			if !give(word) {
				return
			}
			if i := strings.LastIndexAny(word, "@:"); i >= 0 && !give(word[i+1:]) { // @file, HEAD:file
				return
			}
		}
	}
}

func homeAsTilde(command string) string {
	if !strings.Contains(command, "HOME") {
		return command // which spares most hooks the replacer's set-up
	}
	return strings.NewReplacer(`"$HOME"`, "~", `"${HOME}"`, "~", "${HOME}", "~", "$HOME", "~").Replace(command)
}

func separatesWords(r rune) bool {
	switch r {
	case '"', '\'', '=', '<', '>', '|', '&', ';', '(', ')':
		return true
	}
	return r <= ' '
}

// pathValues returns the strings in a JSON document whose keys are called like a path.
func pathValues(document []byte) (paths []string) {
	text := rawjson.View(document)
	if text == "" || rawjson.Valid(text, 1024) != nil {
		return nil
	}
	rawjson.Rewrite(text, func(s rawjson.Scalar) string {
		if !s.IsName && isPathKey(s.Name) {
			paths = append(paths, s.Text)
		}
		return s.Text
	})
	return paths
}

func isPathKey(key string) bool {
	key = strings.TrimSuffix(strings.ToLower(key), "s")
	if strings.Contains(key, "transcript") {
		return false
	}
	return slices.ContainsFunc([]string{"path", "file", "filename", "dir", "directory", "uri"}, func(suffix string) bool {
		return strings.HasSuffix(key, suffix)
	})
}

// callDir returns the folder in which an event's tool call runs.
func callDir(e *envelope.HookEventEnvelope) string {
	if dir := e.Data.Tool.Dir; filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(e.Cwd, e.Data.Tool.Dir)
}
