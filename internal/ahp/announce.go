package ahp

import (
	"maps"
	"reflect"
	"slices"

	"github.com/hookledger/hookledger/internal/ahp/protocol"
)

// This file tells the root's subscribers of changes to the lists of sessions and agents.

// A listing is what is remembered of a session's summary.
type listing struct {
	uri  string
	hash uint64
}

func listingOf(summary *protocol.SessionSummary) listing {
	return listing{summary.Resource, hashOf(summary.Title, summary.Status, summary.ModifiedAt, summary.WorkingDirectories)}
}

// announce tells the root's subscribers of a session that is new or has changed. It needs mu.
func (h *Host) announce(key sessionKey, summary protocol.SessionSummary) {
	if h.listed[key].uri != summary.Resource {
		h.announceRemoved(key)
	}
	before, known := h.listed[key]
	h.listed[key] = listingOf(&summary)
	switch {
	case !known:
		// A client shows only the sessions of agents that it knows.
		if !slices.ContainsFunc(h.agents, func(a protocol.AgentInfo) bool { return a.Provider == key.agent }) {
			h.updateAgents()
		}
		h.tellRoot(func(v protocol.Version) any {
			return protocol.Notify(protocol.MethodSessionAdded, protocol.SessionNews{Channel: protocol.RootURI, Summary: new(summary.For(v))})
		})
	case h.listed[key] != before:
		changes := protocol.SessionSummary{Title: summary.Title, Status: summary.Status, ModifiedAt: summary.ModifiedAt, Folders: summary.Folders}
		h.tellRoot(func(v protocol.Version) any {
			news := protocol.SessionNews{Channel: protocol.RootURI, Session: summary.Resource, Changes: new(changes.For(v))}
			return protocol.Notify(protocol.MethodSessionSummaryChanged, news)
		})
	}
}

// announceRemoved needs mu.
func (h *Host) announceRemoved(key sessionKey) {
	before, known := h.listed[key]
	if !known {
		return
	}
	delete(h.listed, key)
	h.tellRoot(func(protocol.Version) any {
		return protocol.Notify(protocol.MethodSessionRemoved, protocol.SessionNews{Channel: protocol.RootURI, Session: before.uri})
	})
}

// tellRoot sends the root's subscribers a message in their versions. It needs mu.
func (h *Host) tellRoot(message func(protocol.Version) any) {
	frames := map[protocol.Version][]byte{}
	for c := range h.clients {
		if !c.watchesRoot {
			continue
		}
		if frames[c.version] == nil {
			frames[c.version] = h.encode(message(c.version))
		}
		c.outbox.put(frames[c.version])
	}
}

// updateAgents lists the runner's agents and those that have sessions, and announces any change. It needs mu.
func (h *Host) updateAgents() {
	byName := map[string]protocol.AgentInfo{}
	for key := range h.listed {
		if _, seen := byName[key.agent]; !seen {
			byName[key.agent] = protocol.AgentInfo{Provider: key.agent, DisplayName: key.agent, Description: "Recorded sessions, read-only"}
		}
	}
	if h.runner != nil {
		for _, agent := range h.runner.agents() {
			byName[agent.Provider] = agent
		}
	}
	agents := []protocol.AgentInfo{}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		agent := byName[name]
		agent.Models = append([]protocol.ModelInfo{}, agent.Models...) // never null
		agents = append(agents, agent)
	}
	if reflect.DeepEqual(agents, h.agents) {
		return
	}
	h.agents = agents
	action := protocol.Action{Type: protocol.RootAgentsChanged, Agents: agents}
	envelope := protocol.Envelope[protocol.Action]{Channel: protocol.RootURI, Action: action, ServerSeq: h.nextSeq()}
	h.tellRoot(func(protocol.Version) any { return protocol.Notify(protocol.MethodAction, envelope) })
}

// announceAgents tells the clients if the runner's agents or their models have changed.
func (h *Host) announceAgents() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.updateAgents()
}
