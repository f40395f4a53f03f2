package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hookledger/hookledger/internal/when"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/taxonomy"
)

// A rowLimit is the value of --limit. Zero is no limit.
type rowLimit struct {
	n     int
	given bool
}

func limitFlag(cmd *cobra.Command, byDefault int, usage string) *rowLimit {
	l := &rowLimit{n: byDefault}
	cmd.Flags().Var(l, "limit", usage)
	return l
}

func (l *rowLimit) String() string { return strconv.Itoa(l.n) }
func (l *rowLimit) Type() string   { return "int" }

func (l *rowLimit) Set(text string) (err error) {
	l.n, err = strconv.Atoi(text)
	if err != nil || l.n < 0 {
		return errors.New("give a whole number, or 0 for all")
	}
	l.given = true
	return nil
}

// shortens reports whether a listing is a table of the usual length.
func (l *rowLimit) shortens(asJSON bool) bool { return !asJSON && !l.given }

// A filter is the flags that pick events.
type filter struct {
	agent, session, project, since, until string
	kinds                                 []string
}

// addFlags adds the flags that make sense for any listing.
func (f *filter) addFlags(a *app, cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.agent, "agent", "", "only this `AGENT`, such as claude or codex")
	flags.StringVar(&f.project, "project", "", "only "+projectHelp)
	flags.StringVar(&f.since, "since", "", "only from this `TIME` on: 2h, 3d, yesterday, \"last week\", 2026-01-31")
	flags.StringVar(&f.until, "until", "", "only up to this `TIME`; a day is included to its end")
	complete(cmd, "agent", a.Adapters.Names()...)
}

// addEventFlags adds those, and the ones for single events.
func (f *filter) addEventFlags(a *app, cmd *cobra.Command) {
	f.addFlags(a, cmd)
	cmd.Flags().StringVar(&f.session, "session", "", "only this `SESSION`: its id, or the start of it")
	cmd.Flags().StringSliceVar(&f.kinds, "kind", nil, "only events of these `KINDS`, such as tool.before, or tool for all tool events")
	complete(cmd, "kind", kindNames()...)
}

func (f *filter) query(a *app, cmd *cobra.Command, h *openedHome) (q jsonl.Query, err error) {
	q, err = h.projectQuery(cmd.Context(), f.project)
	if err != nil {
		return q, err
	}
	q.Agent, q.Session, q.Prefix = strings.ToLower(f.agent), f.session, true
	for _, kind := range f.kinds {
		q.Kinds = append(q.Kinds, taxonomy.Kind(strings.TrimSuffix(strings.ToLower(kind), ".*")))
	}
	span, err := when.Range(f.since, f.until, a.now())
	if err != nil {
		return q, usageError(cmd, fmt.Errorf("--%w", err))
	}
	q.Since, q.Until = span.Start, span.End
	return q, nil
}

// refuseEmpty is for flags that narrow what is sent or erased, which an unset
// variable in a script must not widen.
func refuseEmpty(cmd *cobra.Command, names ...string) error {
	for _, name := range names {
		flag := cmd.Flags().Lookup(name)
		value := flag.Value.String()
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			value = strings.Join(list.GetSlice(), "")
		}
		if flag.Changed && strings.TrimSpace(value) == "" {
			return usageError(cmd, fmt.Errorf("--%s is empty", name))
		}
	}
	return nil
}

// openFiltered opens the home, and reads a filter's flags as that home means them.
func openFiltered[Q any](
	a *app, cmd *cobra.Command, query func(*app, *cobra.Command, *openedHome) (Q, error),
) (h *openedHome, q Q, err error) {
	h, err = a.openHome()
	if err == nil {
		q, err = query(a, cmd, h)
	}
	return h, q, err
}

func (f *filter) hasUnknownAgent(a *app) bool {
	return f.agent != "" && a.Adapters.Get(f.agent) == nil && f.agent != taxonomy.Product
}

// hint says why a filter may have matched nothing.
func (f *filter) hint(a *app) string {
	if f.hasUnknownAgent(a) {
		return fmt.Sprintf("nothing matches: %v", unknownName("agent", f.agent, a.Adapters.Names()))
	}
	for _, kind := range f.kinds {
		known := func(k string) bool { return strings.HasPrefix(k+".", kind+".") }
		if !slices.ContainsFunc(kindNames(), known) && !taxonomy.Kind(kind).IsProduct() {
			return fmt.Sprintf("nothing matches: %v", unknownName("kind", kind, kindNames()))
		}
	}
	if f.agent+f.session+f.project+f.since+f.until == "" && len(f.kinds) == 0 {
		return "nothing is recorded yet; " + howToRecord
	}
	return "nothing matches"
}

func kindNames() (names []string) {
	for _, kind := range taxonomy.Kinds() {
		names = append(names, string(kind))
	}
	return names
}
