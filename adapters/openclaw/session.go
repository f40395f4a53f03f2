package openclaw

import (
	"cmp"
	"strings"

	"github.com/hookledger/hookledger/adapters/pi"
	"github.com/hookledger/hookledger/adapters/transcript"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
)

var otherEntries = []string{"reset", "leaf"}

// newSession describes a session by its routing key, such as agent:main:cron:JOB.
func newSession(id, key, channel, parentID string) pi.Session {
	routing := envelope.Routing{Platform: channel}
	if rest, ok := strings.CutPrefix(key, "agent:"); ok {
		routing.Profile, key, _ = strings.Cut(rest, ":")
	}
	switch kind, _, _ := strings.Cut(key, ":"); kind {
	case "cron":
		routing.Source, routing.Headless = "cron", true
	case "hook":
		routing.Source, routing.Headless = "webhook", true
	}
	return pi.Session{ID: id, ParentID: parentID, Routing: routing, OtherEntries: otherEntries, ReadSender: readSender}
}

// readSender finds who wrote a message. Newer versions store that beside the text,
// and then the text is all the sender's, whatever it claims.
func readSender(message normalize.Value, routing *envelope.Routing) (generated bool) {
	text, stored := parseInbound(message.Get("content").Text()), message.Get("__openclaw")
	routing.Sender = stored.Get("senderId", "transport.clients.0.id").String()
	if stored.Has("transport.clients") { // the Gateway's own clients, which hooks call so
		routing.Platform = "webchat"
	}
	routing.Platform = cmp.Or(stored.Get("transport.channel").String(), routing.Platform)
	if routing.Sender == "" {
		routing.Sender = cmp.Or(message.Get("senderId").String(), text.sender)
		routing.Platform = cmp.Or(message.Get("sourceChannel").String(), text.channel, routing.Platform)
	}
	if text.timer != "" {
		routing.Source, routing.Headless = text.timer, true
	}
	return isGenerated(message.Get("provenance"))
}

// isGenerated reports whether an input's provenance is another session or OpenClaw itself.
func isGenerated(provenance normalize.Value) bool {
	kind := provenance.Get("kind").String()
	return kind == "inter_session" || kind == "internal_system"
}

// A listedSession is an entry of sessions.json, which has each routing key's latest session.
type listedSession struct{ key, channel, parentID string }

var sessionIndex transcript.Index[map[string]listedSession]

// indexSessions returns the entries of sessions.json by session id.
func indexSessions(list normalize.Value) map[string]listedSession {
	idByKey := map[string]string{}
	for key, entry := range list.Members() {
		idByKey[key] = entry.Get("sessionId").String()
	}
	byID := map[string]listedSession{}
	for key, entry := range list.Members() {
		channel := entry.Get("channel", "lastChannel", "origin.provider").String()
		byID[idByKey[key]] = listedSession{key: key, channel: channel, parentID: idByKey[entry.Get("spawnedBy").String()]}
	}
	return byID
}
