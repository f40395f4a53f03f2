package recall

import (
	"strings"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/envelope"
)

// A Speaker is whoever wrote a turn's prompt.
type Speaker int

// The speakers.
const (
	OwnerSpeaks    Speaker = iota // the owner of the home that recorded it
	ProgramSpeaks                 // another agent or a timer, working for the owner
	StrangerSpeaks                // someone who is not known to be the owner
)

// SpeakerOf returns the speaker, as far as one event tells.
func SpeakerOf(e *envelope.HookEventEnvelope) Speaker {
	r := &e.Routing
	delegated := e.SubagentID != "" || e.ParentSessionID != ""
	switch {
	case r.Sender != "" && !r.Owner, r.Sender == "" && isChat(e.Agent, r.Platform):
		return StrangerSpeaks
	case delegated && servesChats(e.Agent) && r.Platform != "cli":
		return StrangerSpeaks // nothing says for whom it works
	case delegated, envelope.IsTimer(r.Source), envelope.IsTimer(r.Platform):
		return ProgramSpeaks
	}
	return OwnerSpeaks
}

// ownerIsPresent reports whether the owner drives an event's turn. With headless, a run that no person drove counts.
func ownerIsPresent(e *envelope.HookEventEnvelope, headless bool) bool {
	isUnattended := e.Routing.Headless && !headless
	return !isUnattended && SpeakerOf(e) == OwnerSpeaks
}

// MayTeach reports whether anything may be learned from an event's prompt.
func MayTeach(e *envelope.HookEventEnvelope, headless bool) bool {
	return !e.Data.Memory.Exempt && ownerIsPresent(e, headless)
}

func servesChats(agent string) bool { return builtin.TraitsOf(agent).ServesChats }

// isChat reports whether other people can write on a platform. The generic
// adapter's callers promise to name any sender who is not the owner.
func isChat(agent, platform string) bool {
	switch strings.ToLower(platform) {
	case "", "cli", "tui", "acp", "desktop", "local", "cron", "heartbeat":
		return false
	case "telegram", "discord", "slack", "whatsapp", "signal", "imessage", "matrix", "msteams", "sms", "email", "irc", "webchat":
		return agent != adapters.Generic
	}
	return servesChats(agent)
}
