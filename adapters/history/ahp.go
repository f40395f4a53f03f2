package history

import (
	"cmp"
	"iter"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/transcript"
	"github.com/hookledger/hookledger/envelope"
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
		c.Cwd = cmp.Or(ahpFolder(summary), session.Cwd)
	}
}

// repeated reports whether the host has sent a turn's action before.
func (a *ahp) repeated(turn, action string, seq int64) bool {
	if action == "turnResume" { // the host may have restarted since, and its count with it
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
	action := params.Get("action")
	if family == "root" {
		a.root(name, params)
	}
	if family != "session" && family != "chat" || params.Get("rejectionReason").Exists() {
		return
	}
	channel := cmp.Or(action.Get("session").String(), params.Get("channel").String())
	turn, seq := action.Get("turnId").String(), params.Get("serverSeq").Count()
	if turn != "" && seq > 0 && a.repeated(channel+" "+turn, name, seq) {
		return
	}
	c := a.chat(channel)
	switch name {
	case "ready":
		c.announce(time.Time{}, "")
	case "creationFailed":
		c.Emit(taxonomy.Error, name, c.now, envelope.Data{Error: ahpError(action)})
	case "chatAdded":
		a.link(c, action.Get("summary"))
	case "turnsLoaded":
		a.turns(channel, action.Get("turns").Elements())
	default:
		c.action(name, turn, action)
	}
	if c.now.After(a.clock) {
		a.clock = c.now
	}
}

func (a *ahp) root(name string, params normalize.Value) {
	switch summary := params.Get("summary"); name {
	case "sessionAdded":
		uri := summary.Get("resource").String()
		a.Keep(uri)
		c := a.chat(uri)
		c.Routing.Platform, c.Cwd, c.now = summary.Get("provider").String(), ahpFolder(summary), summary.Get("createdAt").Time()
		c.ParentSessionID = summary.Get(ahpExtra + ".parent_session_id").String()
		c.announce(c.now, summary.Get("title").String())
	case "sessionRemoved":
		a.chat(params.Get("session").String()).Emit(taxonomy.SessionEnd, "end", a.clock, envelope.Data{})
	}
}

// chat returns a channel's chat, which is a session of its own until one claims it.
func (a *ahp) chat(uri string) *ahpChat {
	if a.chats[uri] == nil {
		id := uri
		if _, path, found := strings.Cut(uri, ":/"); found {
			id = strings.TrimPrefix(path, "/")
			if plain, err := url.PathUnescape(id); err == nil {
				id = plain
			}
		}
		a.chats[uri] = &ahpChat{Thread: transcript.NewThread(a.Reading, id), names: map[string]string{}, done: map[string]bool{}}
		a.chats[uri].Routing.Platform = ""
	}
	return a.chats[uri]
}

func ahpFolder(summary normalize.Value) string {
	return filePath(summary.Get("workingDirectories.0", "workingDirectory").String())
}

// filePath returns the path in a file: URI, and anything else as it is.
func filePath(uri string) string {
	u, err := url.Parse(uri)
	if err != nil || u.Scheme != "file" {
		return uri
	}
	if len(u.Path) > 2 && u.Path[2] == ':' { // /C:/work
		return strings.ReplaceAll(u.Path[1:], "/", `\`)
	}
	return u.Path
}
