package claude

import (
	"slices"

	"github.com/hookledger/hookledger/normalize"
)

// bookkeeping lists the types of record that hold no prompt, call, reply or new token count.
var bookkeeping = [...]string{
	"agent-color", "agent-name", "agent-setting", "ai-title", "api-request", "api-request-blob", "api-request-route",
	"api-request-shape", "artifact-autoreact-ledger", "artifact-comment-monitor", "atis-latch", "attribution-snapshot",
	"bridge-session", "call-started", "content-replacement", "continued-in", "cost-state", "custom-title", "file-history-delta",
	"file-history-snapshot", "fork-context-ref", "frame-link", "history-suppression", "isolation-latch", "last-prompt",
	"marble-origami-commit", "marble-origami-snapshot", "memory-mode", "mode", "permission-mode", "pr-link",
	"relocated", "saved_hook_context", "session-owner", "speculation-accept", "summary", "tag", "task-summary", "tools-used",
	// The output of claude -p has these too.
	"rate_limit_event", "result", "stream_event",
}

// silentBlocks lists the types of block in a message that are read with its text, or hold nothing to keep.
var silentBlocks = [...]string{
	"", "text", "image", "document", "thinking", "redacted_thinking", "tool_use", "tool_result", "compaction", "fallback",
}

func isBookkeeping(kind string) bool { return slices.Contains(bookkeeping[:], kind) }

func isRecord(v normalize.Value) bool {
	switch kind := v.Get("type").String(); kind {
	case "user", "assistant":
		return v.Has("message.content") || v.Has("message.usage.input_tokens")
	case "summary":
		return v.Has("leafUuid")
	case "file-history-snapshot", "file-history-delta":
		return v.Has("messageId") || v.Has("snapshot")
	case "fork-context-ref":
		return v.Has("parentLastUuid")
	case "system":
		return v.Has("sessionId") && v.Has("isSidechain") && !v.Has("systemPayload")
	case "queue-operation", "attachment", "progress", "worktree-state":
		return v.Has("sessionId")
	default:
		return v.Has("sessionId") && isBookkeeping(kind)
	}
}
