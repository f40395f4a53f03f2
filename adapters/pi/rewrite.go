package pi

import "github.com/hookledger/hookledger/normalize"

// rewrites finds the messages that a session holds twice. To shorten a result,
// OpenClaw branches off before it and appends all that followed again, under new
// ids. Only the time inside each message stays.
type rewrites struct {
	seen map[messageName]bool
	// resumedAt is the time of the message at which reading resumed. Earlier ones are not in seen.
	resumedAt int64
	lastID    string
	copying   bool
}

type messageName struct {
	role, callID string
	at           int64
}

// isCopy takes every entry, in order.
func (w *rewrites) isCopy(entry normalize.Value, resumed bool) bool {
	branches := entry.Get("parentId").String() != w.lastID && entry.Get("parentId").Exists()
	w.lastID = entry.Get("id").String()
	m := entry.Get("message")
	name := messageName{m.Get("role").String(), m.Get("toolCallId").String(), m.Get("timestamp").Count()}
	if name.at == 0 {
		return false
	}
	if w.seen == nil {
		w.seen = map[messageName]bool{}
		if resumed {
			w.resumedAt = name.at
		}
	}
	// A prompt may have waited in a queue since before that.
	isEarlier := name.at < w.resumedAt && (w.copying || name.role != "user")
	isRepeat := w.seen[name] || isEarlier
	w.copying = isRepeat && (w.copying || branches)
	w.seen[name] = true
	return w.copying
}
