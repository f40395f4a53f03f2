package ahp

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/internal/ahp/protocol"
	"github.com/hookledger/hookledger/projector/sessions"
)

// untitled is the title of a session that has no prompt yet.
const untitled = "New session"

// address returns a session's address, and whether a client may take it up.
func (h *Host) address(key sessionKey) (uri string, resumable bool) {
	if h.runner != nil {
		uri, resumable = h.runner.address(key)
	}
	if !resumable {
		uri = protocol.SessionURI(key.agent, key.id)
	}
	return uri, resumable
}

func (h *Host) summaryOf(ix *index, heading *sessions.Heading) protocol.SessionSummary {
	uri, _ := h.address(keyOf(heading))
	return protocol.SessionSummary{
		Resource: uri, Provider: heading.Agent, Title: cmp.Or(heading.Title, untitled), Status: ix.status(heading),
		CreatedAt: protocol.Stamp(heading.StartedAt), ModifiedAt: protocol.Stamp(heading.ActiveAt),
		Folders: protocol.FoldersAt(heading.Cwd), DefaultChat: protocol.DefaultChatURI(uri),
		Meta: protocol.Extra{Parent: heading.Parent}.Meta(),
	}
}

// openRecorded returns the open session for a heading, which it makes if there is none.
func (h *Host) openRecorded(ix *index, heading *sessions.Heading) *session {
	key := keyOf(heading)
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.sessions[key] == nil {
		_, resumable := h.address(key)
		h.sessions[key] = newSession(key, h.summaryOf(ix, heading), !resumable)
	}
	return h.sessions[key]
}

type listParams struct {
	Limit  int    `json:"limit"`
	Cursor string `json:"cursor"`
}

type listResult struct {
	Items      []protocol.SessionSummary `json:"items"`
	NextCursor string                    `json:"nextCursor,omitempty"`
}

// A place is a session's in the list, and is the cursor for those after it.
type place struct {
	ModifiedAt time.Time
	Agent, ID  string
}

// compare gives the order of sessions.List.
func (p place) compare(other place) int {
	return cmp.Or(other.ModifiedAt.Compare(p.ModifiedAt), strings.Compare(p.Agent, other.Agent), strings.Compare(p.ID, other.ID))
}

func (p place) cursor() string {
	data, _ := json.Marshal(p) // a session's time always can be
	return base64.RawURLEncoding.EncodeToString(data)
}

// parsePlace returns nil for no cursor.
func parsePlace(cursor string) (*place, error) {
	if cursor == "" {
		return nil, nil
	}
	var p place
	data, err := base64.RawURLEncoding.DecodeString(cursor)
	if err != nil || json.Unmarshal(data, &p) != nil || p.ID == "" {
		return nil, protocol.Errorf(protocol.CodeInvalidParams, "the cursor %s is not one that listSessions gave", quoted(cursor))
	}
	return &p, nil
}

// listSessions gives the largest page unless it is asked for less, because VS Code asks for no second one.
func (h *Host) listSessions(r *request, p listParams) error {
	after, err := parsePlace(p.Cursor)
	if err != nil {
		return err
	}
	if p.Limit < 0 {
		return protocol.Errorf(protocol.CodeInvalidParams, "limit cannot be negative")
	}
	limit := min(cmp.Or(p.Limit, MaxListed), MaxListed)
	return h.refresh(func(ix *index) error {
		var filter sessions.Filter
		if after != nil {
			filter.After = &sessions.Session{ID: after.ID, Agent: after.Agent, ActiveAt: after.ModifiedAt}
		}
		// One more shows whether there is a next page, and an open session may be listed as a live one.
		headings, err := sessions.Headings(ix.ctx, ix.tx, filter, sessions.Page{Limit: limit + 1 + len(h.sessions)})
		if err != nil {
			return err
		}
		h.mu.Lock()
		defer h.mu.Unlock()
		summaries := h.withLiveSessions(ix, headings, after)
		places := slices.SortedFunc(maps.Keys(summaries), place.compare)
		result := listResult{Items: []protocol.SessionSummary{}}
		if len(places) > limit {
			places = places[:limit]
			result.NextCursor = places[limit-1].cursor()
		}
		for _, at := range places {
			result.Items = append(result.Items, summaries[at].For(r.client.version))
		}
		return r.reply(result)
	})
}

// withLiveSessions returns each session once, whether it is recorded, live or both. It needs mu.
func (h *Host) withLiveSessions(ix *index, recorded []sessions.Heading, after *place) map[place]protocol.SessionSummary {
	summaries := map[place]protocol.SessionSummary{}
	for i := range recorded {
		heading := &recorded[i]
		if s := h.sessions[keyOf(heading)]; s == nil || s.live == nil {
			summaries[place{heading.ActiveAt, heading.Agent, heading.ID}] = h.summaryOf(ix, heading)
		}
	}
	for key, s := range h.sessions {
		modifiedAt, _ := time.Parse(time.RFC3339, s.summary.ModifiedAt) // a client's bad time comes last
		at := place{modifiedAt, key.agent, key.id}
		isOnThisPageOrLater := after == nil || at.compare(*after) > 0
		if s.live != nil && isOnThisPageOrLater {
			summaries[at] = s.summary
		}
	}
	return summaries
}
