package claude

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
	"github.com/hookledger/hookledger/adapters/transcript"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

// history is an adapters.HistorySource.
type history struct{}

func (history) Format() *adapters.History { return &historyFormat }

var historyFormat = adapters.History{
	Files:         historyFiles,
	SessionFiles:  sessionFiles,
	SubagentFiles: subagentFiles,
	ForksKeepIDs:  true,
	Recognize:     isRecord,
	NewParser:     newParser,
}

func historyFiles(site adapters.Site) []string {
	paths := transcriptsBelow(transcript.Join(site.Dir, "projects"))
	if site.Getenv("CLAUDE_CONFIG_DIR") == "" {
		// Some versions of mid-2025 kept them here.
		config := site.Path("XDG_CONFIG_HOME", transcript.Join(site.Home, ".config"))
		paths = append(paths, transcriptsBelow(transcript.Join(config, "claude", "projects"))...)
	}
	return paths
}

// transcriptsBelow leaves out the files that Claude Code keeps beside its transcripts.
func transcriptsBelow(dir string) []string {
	return slices.DeleteFunc(transcript.FilesBelow(dir, ".jsonl", ".jsonl.record"), func(path string) bool {
		below := filepath.ToSlash(strings.TrimPrefix(path, dir))
		isOutput := strings.Contains(below, "/tool-results/") || strings.Contains(below, "/memory/")
		return isOutput || filepath.Base(path) == "journal.jsonl"
	})
}

func sessionFiles(site adapters.Site, id string) []string {
	return transcript.EachFolder(transcript.Join(site.Dir, "projects"), func(project string) []string {
		return transcript.Existing(filepath.Join(project, id+".jsonl"))
	})
}

func subagentFiles(path, id string) []string {
	return transcriptsBelow(filepath.Join(filepath.Dir(path), id, "subagents"))
}

// cancellations start the result of a call that the user interrupted, or that was dropped because one beside it failed.
var cancellations = []string{
	"[Request interrupted by user", "<tool_use_error>Sibling tool call errored", "<tool_use_error>Cancelled: parallel tool call",
}

func readResult(tool *envelope.Tool, block, line normalize.Value) {
	if !block.Get("is_error").Bool() {
		detail := line.Get("toolUseResult")
		tool.Outcome = envelope.OK
		// The output of a change only repeats the change.
		if tool.Class == taxonomy.ClassWrite || tool.Class == taxonomy.ClassEdit {
			traits.NoteOverwrite(tool, detail)
			return
		}
		if !detail.Exists() || detail.Get("type").String() == "image" {
			detail = block.Get("content")
		}
		tool.Output = common.Output(detail)
		if detail.Get("interrupted").Bool() {
			common.Stopped(tool, envelope.Cancelled)
		}
		return
	}
	text := block.Get("content").Text()
	tool.Outcome, tool.Error = envelope.Failed, cmp.Or(text, "failed")
	denial := line.Get("toolDenialKind").String() // older versions have only the words
	switch first, rest, _ := strings.Cut(text, "\n"); {
	case strings.HasPrefix(first, "Exit code "):
		tool.ExitCode, tool.Output = common.ExitCodeAfter(first, "Exit code "), rest
	case transcript.StartsWithAny(first, cancellations...), common.Outcome(denial) == envelope.Cancelled:
		tool.Outcome = envelope.Cancelled
	case denial != "", line.Get("permissionDecision.decision").String() == "reject":
		tool.Outcome = envelope.Denied
	default:
		traits.CorrectOutcome(tool)
	}
}
