package gemini

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/hookledger/hookledger/adapters/transcript"
	"github.com/hookledger/hookledger/internal/fsx"
)

// What a transcript leaves out, and the files round it tell. The patterns are
// compiled where they are used, since the hook links this package.

// projectOf returns the folder of a chat's project, or "".
func projectOf(path, hash string) string {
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
	absolutePath := regexp.MustCompile(`/[^\s"\\]+`)
	for _, name := range absolutePath.FindAll(head(path, 64<<10), 200) {
		for ; len(name) > 1; name = name[:bytes.LastIndexByte(name, '/')] {
			if sum := sha256.Sum256(name); hex.EncodeToString(sum[:]) == hash {
				return string(name)
			}
		}
	}
	return ""
}

// parentOf returns the session that started a subagent, or "". It is the
// name of the folder, or else that of a chat in the folder that names the subagent.
func parentOf(path, subagent string) string {
	if path == "" {
		return ""
	}
	dir := filepath.Dir(path)
	uuid := regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
	if name := filepath.Base(dir); uuid.MatchString(name) || filepath.Base(filepath.Dir(dir)) == "chats" {
		return name
	}
	sessionField := regexp.MustCompile(`"sessionId":\s*"([^"\\]+)"`)
	for _, other := range transcript.FilesIn(dir, ".jsonl") {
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
	f, _, err := transcript.OpenRegular(path)
	if err != nil {
		return nil
	}
	defer f.Close()
	text, _ := io.ReadAll(io.LimitReader(f, size)) // what was read will do
	return text
}
