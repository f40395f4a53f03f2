package history

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode"

	"github.com/hookledger/hookledger/internal/fsx"
)

// What Gemini's and Cursor's transcripts leave out, and the files round them tell.

// geminiProject returns the folder of a chat's project, or "".
func geminiProject(path, hash string) string {
	if path == "" {
		return ""
	}
	dir := filepath.Dir(path)
	for range 3 { // chats/SESSION, chats, and the project's own folder
		if root, err := fsx.ReadSmall(filepath.Join(dir, ".project_root"), 4096); err == nil {
			return strings.TrimSpace(string(root))
		}
		dir = filepath.Dir(dir)
	}
	// A chat that has been moved most likely names a file in the project early on.
	for _, name := range absolutePath.FindAll(head(path, 64<<10), 200) {
		for ; len(name) > 1; name = name[:bytes.LastIndexByte(name, '/')] {
			if sum := sha256.Sum256(name); hex.EncodeToString(sum[:]) == hash {
				return string(name)
			}
		}
	}
	return ""
}

var (
	absolutePath = regexp.MustCompile(`/[^\s"\\]+`)
	uuid         = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
	sessionField = regexp.MustCompile(`"sessionId":\s*"([^"\\]+)"`)
)

// geminiParent returns the session that started a subagent, or "". It is the
// name of the folder, or else that of a chat in the folder that names the subagent.
func geminiParent(path, subagent string) string {
	if path == "" {
		return ""
	}
	dir := filepath.Dir(path)
	if name := filepath.Base(dir); uuid.MatchString(name) || filepath.Base(filepath.Dir(dir)) == "chats" {
		return name
	}
	for _, other := range filesIn(dir, ".jsonl") {
		if text := head(other, 16<<20); bytes.Contains(text, []byte(`"agentId":"`+subagent+`"`)) {
			if id := sessionField.FindSubmatch(text); id != nil {
				return string(id[1])
			}
		}
	}
	return ""
}

// head returns the start of a file, or nothing if it cannot be read.
func head(path string, size int64) []byte {
	f, _, err := openRegular(path)
	if err != nil {
		return nil
	}
	defer f.Close()
	text, _ := io.ReadAll(io.LimitReader(f, size)) // what was read will do
	return text
}

// cursorProject returns the folder of a transcript's project, or "". Cursor
// names a project by its path, with dashes for all punctuation.
func cursorProject(path string) string {
	project, _, found := strings.Cut(path, string(filepath.Separator)+"agent-transcripts")
	if !found {
		return ""
	}
	wanted, root := slug(filepath.Base(project)), filepath.VolumeName(path)+string(filepath.Separator)
	if drive, rest, _ := strings.Cut(wanted, "-"); filepath.Separator == '\\' && len(drive) == 1 {
		wanted, root = rest, drive+`:\`
	}
	return findSlug(root, wanted)
}

func findSlug(dir, wanted string) string {
	entries, _ := os.ReadDir(dir) // a file, or a closed folder, leads nowhere
	for _, entry := range entries {
		name, path := slug(entry.Name()), filepath.Join(dir, entry.Name())
		if name == wanted && !entry.Type().IsRegular() {
			return path
		}
		if rest, ok := strings.CutPrefix(wanted, name+"-"); ok {
			if found := findSlug(path, rest); found != "" {
				return found
			}
		}
	}
	return ""
}

func slug(name string) string {
	return strings.Join(strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "-")
}
