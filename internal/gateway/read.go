package gateway

import (
	"bufio"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/hookledger/hookledger/internal/project/history"
	"github.com/hookledger/hookledger/internal/when"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/taxonomy"
)

// readEvents answers with what "hookledger events --json" would print.
func (g *gateway) readEvents(w http.ResponseWriter, r *http.Request, _ *Token) error {
	q, err := g.parseQuery(r.URL.RawQuery)
	if err != nil {
		return refuse(http.StatusBadRequest, "%v", err)
	}
	named, err := history.Home{Home: g.Home, Settings: g.settings(), Ledger: g.Ledger}.QueryNamed(r.Context(), q.Project)
	if err != nil {
		return err
	}
	q.Project, q.ProjectOf = named.Project, named.ProjectOf
	w.Header().Set("Content-Type", "application/x-ndjson")
	out := bufio.NewWriterSize(w, 64<<10)
	if err := g.Ledger.WriteEvents(r.Context(), q, out); err != nil {
		return err
	}
	return out.Flush()
}

// parseQuery refuses what it does not know: a filter that is ignored gives too much.
func (g *gateway) parseQuery(raw string) (q jsonl.Query, err error) {
	values, err := url.ParseQuery(raw)
	if err != nil {
		return q, errors.New("the query cannot be read; percent-encode its values")
	}
	times := map[string]string{}
	for name, all := range values {
		switch value := all[len(all)-1]; name {
		case "agent":
			q.Agent = strings.ToLower(value)
		case "session":
			q.Session, q.Prefix = value, true
		case "project":
			q.Project = value
		case "kind":
			for kind := range strings.SplitSeq(strings.ToLower(strings.Join(all, ",")), ",") {
				q.Kinds = append(q.Kinds, taxonomy.Kind(strings.TrimSuffix(kind, ".*")))
			}
		case "since", "until":
			times[name] = value
			if value == "" {
				err = errors.New("give a time, or leave the filter out")
			}
		case "limit":
			q.Last, err = strconv.Atoi(value)
			if err != nil || q.Last < 0 {
				err = errors.New("give a number of events, or 0 for all")
			}
		default:
			return q, errors.New("a filter is unknown; use agent, session, project, kind, since, until and limit")
		}
		if err != nil {
			return q, fmt.Errorf("%s: %w", name, err)
		}
	}
	span, err := when.Range(times["since"], times["until"], time.Now().UTC())
	q.Since, q.Until = span.Start, span.End
	return q, err
}
