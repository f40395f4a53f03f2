package cli

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

// noteNamesakes says whose session an id stands for, where other users' hosts gave
// theirs the same. Any of them may have typed it.
func (a *app) noteNamesakes(ctx context.Context, tx *sql.Tx, agent, id string) error {
	const listed = 5
	filter := sessions.Filter{Agent: agent, ID: envelope.UserSessionID(id, "")}
	others, err := sessions.List(ctx, tx, filter, sessions.Page{Limit: listed + 1})
	if err != nil || len(others) == 0 {
		return err
	}
	var ids []string
	for i := range others {
		ids = append(ids, others[i].ID)
	}
	if len(ids) > listed {
		ids[listed] = "and more"
	}
	named, err := sessions.Named(ctx, tx, agent, id)
	whose := "one user's session"
	if len(named) > 0 {
		whose = fmt.Sprintf("%s's session", named[0].User)
	}
	a.note("%q is %s; other users' are %s", id, whose, strings.Join(ids, ", "))
	return err
}

// warnOfNamesakes is noteNamesakes for a purge, which must work where no index can be built.
func (a *app) warnOfNamesakes(ctx context.Context, h *openedHome, agent, id string) {
	if id == "" {
		return
	}
	prefix := envelope.UserSessionID(id, "")
	// This gives the prefix back only if no session starts with it.
	found, _ := h.ledger.SessionID(ctx, jsonl.Query{Agent: agent, Session: prefix, Prefix: true})
	if found != prefix {
		a.note("%q is the first user's session with that id; another's is %sNAME", id, prefix)
	}
}
