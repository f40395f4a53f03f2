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
	return folderWithHash(path, hash)
}

// folderWithHash serves the versions that knew a project only by the hash of its path. That path is most
// likely in one of Gemini CLI's lists of folders, or leads to a file that the chat names early on.
func folderWithHash(chat, hash string) string {
	if hash == "" {
		return ""
	}
	geminiDir := filepath.Join(chat, "..", "..", "..", "..") // above tmp/PROJECT/chats
	files := [...]string{chat, filepath.Join(geminiDir, "projects.json"), filepath.Join(geminiDir, "trustedFolders.json")}
	// The paths are in JSON strings, where a backslash is doubled.
	absolutePath := regexp.MustCompile(`"/[^"\\]+"|/[^\s"\\]+|[A-Za-z]:(\\\\[^"\\]+)+`)
	for _, file := range files {
		for _, match := range absolutePath.FindAll(head(file, 256<<10), 1000) {
			path := strings.ReplaceAll(strings.Trim(string(match), `"`), `\\`, `\`)
			folder := ancestorWithHash(path, hash)
			if folder != "" {
				return folder
			}
		}
	}
	return ""
}

// ancestorWithHash returns path or the folder above it that has a hash, or "".
func ancestorWithHash(path, hash string) string {
	for len(path) > 1 {
		sum := sha256.Sum256([]byte(path))
		if hex.EncodeToString(sum[:]) == hash {
			return path
		}
		path = path[:max(strings.LastIndexAny(path, `/\`), 0)]
	}
	return ""
}

// sessionIn returns the id of the session in a chat, or "".
func sessionIn(text []byte) string {
	id := regexp.MustCompile(`"sessionId":\s*"([^"\\]+)"`).FindSubmatch(text)
	if id == nil {
		return ""
	}
	return string(id[1])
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
	for _, other := range transcript.FilesIn(dir, ".jsonl") {
		text := head(other, 16<<20)
		if bytes.Contains(text, []byte(`"agentId":"`+subagent+`"`)) {
			return sessionIn(text)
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
