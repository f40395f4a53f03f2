package qwen

import (
	"path/filepath"
	"strings"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/gemini"
	"github.com/hookledger/hookledger/adapters/transcript"
	"github.com/hookledger/hookledger/normalize"
)

// Until the end of 2025 Qwen Code wrote each chat as Gemini CLI does, as one object,
// but with another type for the model's messages.
const (
	earlyModelType  = `"type":"qwen"`
	geminiModelType = `"type":"gemini"`
)

func earlyFiles(site adapters.Site) []string {
	return transcript.EachFolder(transcript.Join(site.Dir, "tmp"), func(project string) []string {
		return transcript.FilesIn(filepath.Join(project, "chats"), ".json")
	})
}

func isEarlyChat(v normalize.Value) bool {
	return v.Has("sessionId") && v.Has("projectHash") && v.Get("messages").IsArray()
}

func claims(_ string, v normalize.Value) (mine, sure bool) {
	return isRecord(v) || isEarlyChat(v) && strings.Contains(v.JSON(), earlyModelType), true
}

func readEarlyChat(r *adapters.Reading, v normalize.Value) {
	// The quotes of any text are escaped, so only a type can match.
	chat, err := normalize.Decode([]byte(strings.ReplaceAll(v.JSON(), earlyModelType, geminiModelType)))
	if err != nil {
		r.Fail(transcript.RecordError(err))
		return
	}
	p := gemini.New().History.Format().NewParser(r)
	p.Record(chat)
	p.Finish()
}
