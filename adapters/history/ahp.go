package history

import (
	"cmp"
	"encoding/json"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/transcript"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/ahp/protocol"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

func isAHP(v normalize.Value) bool {
	m := ahpMessage(v)
	_, params := ahpAction(v)
	isAction := transcript.StartsWithAny(params.Get("action.type").String(), "chat/", "session/", "root/")
	isRootMessage := transcript.StartsWithAny(m.Get("method").String(), "root/") || m.Has("result.snapshot.resource")
	namesChannel := m.Has("jsonrpc") && transcript.StartsWithAny(params.Get("channel").String(), "ahp-")
	return isAction || isRootMessage || namesChannel
}

// ahpMessage takes a JSON-RPC message out of an {"event", "payload"} line.
func ahpMessage(v normalize.Value) normalize.Value {
	if v.Has("event") && v.Has("payload") {
		return v.Get("payload")
	}
	return v
}

// ahpAction returns the type of the action in a record, or the method of another
// notification, and the envelope that holds it.
func ahpAction(v normalize.Value) (name string, params normalize.Value) {
	m := ahpMessage(v)
	params = m.Get("params")
	if !params.Exists() {
		params = m
	}
	method := m.Get("method").String()
	if method == "dispatchAction" { // the host echoes what it accepts
		return "", params
	}
	return cmp.Or(params.Get("action.type").String(), method), params
}

// ahp reads a recorded Agent Host Protocol stream.
type ahp struct {
	*adapters.Reading
	chats    map[string]*ahpChat // by channel, a session's included
	clock    time.Time           // the latest time in the stream
	sequence map[string]int64    // the latest serverSeq of each channel's turn
}

func newAHP(r *adapters.Reading) adapters.Parser {
	return &ahp{Reading: r, chats: map[string]*ahpChat{}, sequence: map[string]int64{}}
}

func (a *ahp) Record(v normalize.Value) {
	m := ahpMessage(v)
	// A client that reconnects is sent what it missed in the reply.
	for missed := range m.Get("result.actions").Elements() {
		a.action(missed.Get("action.type").String(), missed)
	}
	a.snapshot(m.Get("result.snapshot"))
	for snapshot := range m.Get("result.snapshots").Elements() {
		a.snapshot(snapshot)
	}
	a.action(ahpAction(v))
}

// snapshot reads what had happened on a channel before the recording began.
func (a *ahp) snapshot(v normalize.Value) {
	uri, state := v.Get("resource").String(), v.Get("state")
	for summary := range state.Get("chats").Elements() {
		a.link(a.chat(uri), summary)
	}
	a.turns(uri, state.Get("turns").Elements())
	if active := state.Get("activeTurn"); active.Exists() {
		a.turns(uri, slices.Values([]normalize.Value{active}))
	}
}

func (a *ahp) turns(channel string, turns iter.Seq[normalize.Value]) {
	for turn := range turns {
		name := channel + " " + turn.Get("id").String()
		if _, seen := a.sequence[name]; !seen && !a.Muted {
			a.sequence[name] = 0
			c := a.chat(channel)
			if c.Open { // an older turn must not take the place of the one in progress
				older := a.chat(name)
				older.HistoryEvent, older.started, older.Scope, c = c.HistoryEvent, true, c.Scope, older
			}
			c.wholeTurn(turn)
		}
	}
}

// link makes a chat part of a session.
func (a *ahp) link(session *ahpChat, summary normalize.Value) {
	uri := summary.Get("resource").String()
	if c := a.chat(uri); c != session && c.Turns == 0 {
		a.Keep(uri)
		c.HistoryEvent, c.started, c.Scope = session.HistoryEvent, session.started, uri
		c.Cwd = cmp.Or(decodeAHP[protocol.Folders](summary).Folder(), session.Cwd)
	}
}

// repeated reports whether the host has sent a turn's action before.
func (a *ahp) repeated(turn string, action protocol.ActionType, seq int64) bool {
	if action == protocol.ChatTurnResume { // the host may have restarted since, and its count with it
		resumption := turn + " " + strconv.FormatInt(seq, 10)
		if a.sequence[resumption] == 0 {
			a.sequence[resumption], a.sequence[turn] = seq, 0
		}
	}
	if seq <= a.sequence[turn] {
		return true
	}
	a.sequence[turn] = seq
	return false
}

func (a *ahp) action(name string, params normalize.Value) {
	family, name, _ := strings.Cut(name, "/")
	if family == "root" {
		a.root("root/"+name, params)
	}
	if family != "session" && family != "chat" || params.Get("rejectionReason").Exists() {
		return
	}
	action := params.Get("action")
	channel := cmp.Or(action.Get("session").String(), params.Get("channel").String())
	turn, seq := action.Get("turnId").String(), params.Get("serverSeq").Count()
	// Before version 0.4, a turn's actions were a session's.
	asChat, asSession := protocol.ActionType("chat/"+name), protocol.ActionType("session/"+name)
	if turn != "" && seq > 0 && a.repeated(channel+" "+turn, asChat, seq) {
		return
	}
	c := a.chat(channel)
	switch {
	case asSession == protocol.SessionReady:
		c.announce(time.Time{}, "")
	case asSession == protocol.SessionCreationFailed:
		c.Emit(taxonomy.Error, name, c.now, envelope.Data{Error: ahpError(action)})
	case asSession == protocol.SessionChatAdded:
		a.link(c, action.Get("summary"))
	case asChat == protocol.ChatTurnsLoaded:
		a.turns(channel, action.Get("turns").Elements())
	case turn != "" && asChat != protocol.ChatTruncated:
		c.action(asChat, turn, action)
	}
	if c.now.After(a.clock) {
		a.clock = c.now
	}
}

func (a *ahp) root(method string, params normalize.Value) {
	switch method {
	case protocol.MethodSessionAdded:
		summary := decodeAHP[protocol.SessionSummary](params.Get("summary"))
		extra, _ := summary.Meta.Extra()
		a.Keep(summary.Resource)
		c := a.chat(summary.Resource)
		c.Routing.Platform, c.Cwd, c.ParentSessionID = summary.Provider, summary.Folder(), extra.Parent
		c.now = params.Get("summary.createdAt").Time() // a number in early versions
		c.announce(c.now, summary.Title)
	case protocol.MethodSessionRemoved:
		a.chat(params.Get("session").String()).Emit(taxonomy.SessionEnd, "end", a.clock, envelope.Data{})
	}
}

// chat returns a channel's chat, which is a session of its own until one claims it.
func (a *ahp) chat(uri string) *ahpChat {
	if a.chats[uri] == nil {
		_, id := protocol.SplitURI(uri)
		a.chats[uri] = &ahpChat{Thread: transcript.NewThread(a.Reading, id), turn: new(protocol.Turn), done: map[string]bool{}}
		a.chats[uri].Routing.Platform = ""
	}
	return a.chats[uri]
}

// decodeAHP reads a value as one of the protocol's types. A recording may be of any
// version, so a field of another shape is left empty.
func decodeAHP[T any](v normalize.Value) *T {
	decoded := new(T)
	_ = json.Unmarshal([]byte(v.JSON()), decoded)
	return decoded
}
