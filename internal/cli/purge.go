package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/internal/purge"
	"github.com/hookledger/hookledger/internal/textio"
	"github.com/hookledger/hookledger/internal/when"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

const (
	shortestPurgeText = 4
	planRows          = 20
)

type purgeFlags struct {
	filter
	text    string
	events  []string
	secrets bool
}

func (a *app) purgeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "purge",
		Short: "Erase events for good, such as a leaked secret or a session",
		Long: `Erase the events that meet all the conditions that you give. They go from the ledger,
from the indexes and memories made from them, and from the copies kept for restore.
A later import or replay does not bring them back. A purge by age keeps the active memories.

It shows what it would erase, and asks on a terminal. --apply goes ahead without asking.

It does not touch the agents' own transcripts, or the servers that events were forwarded
to. It names the servers that already have the events.`,
		Example: `  hookledger purge --text - --apply      # reads the text from stdin
  hookledger purge --secrets
  hookledger purge --session 7acdf20c
  hookledger purge --project . --older-than 90d`,
	}
	var f purgeFlags
	flags := cmd.Flags()
	flags.StringSliceVar(&f.events, "event", nil, "the events with these `IDS` or idempotency keys")
	flags.StringVar(&f.text, "text", "", "events that contain this `TEXT`; - reads it from stdin, to keep it out of your shell's history")
	flags.BoolVar(&f.secrets, "secrets", false, "events that hold a secret which was missed when they were stored")
	flags.StringVar(&f.session, "session", "", "the events of this `SESSION`: its id, or the start of it")
	flags.StringVar(&f.project, "project", "", "the events of "+projectHelp)
	flags.StringVar(&f.until, "older-than", "", "events from before this `TIME`: 90d, 2026-01-31")
	flags.StringVar(&f.agent, "agent", "", "the events of this `AGENT`")
	complete(cmd, "agent", a.Adapters.Names()...)
	apply := flags.Bool("apply", false, "erase without asking")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		h, err := a.openHome()
		if err != nil {
			return err
		}
		request, err := f.request(a, cmd, h)
		if err != nil {
			return err
		}
		return a.runPurge(cmd, h, request, *apply, *asJSON)
	}
	return cmd
}

// runPurge erases what a request names. Without apply it shows the plan first, and asks.
func (a *app) runPurge(cmd *cobra.Command, h *openedHome, request purge.Request, apply, asJSON bool) error {
	ctx := cmd.Context()
	if strings.Contains(request.Text, `":`) {
		a.note("--text looks within single values; if this spans a name and its value, give the value alone")
	}
	a.warnOfNamesakes(ctx, h, request.Agent, request.Session)
	s := a.syncer(h)
	files := wholeFiles(s.PurgeTarget(h.Settings), request)
	planned := sync.OnceValues(func() (purge.Outcome, error) { return s.PlanPurge(ctx, request) })
	reportSinks := a.findHolders(ctx, h, func() ([]jsonl.Erased, error) {
		plan, err := planned()
		return plan.Erased, err
	})
	if apply {
		defer reportSinks(asJSON)
	} else {
		plan, err := planned()
		if err := errors.Join(err, a.printErased(plan, files, false, asJSON)); err != nil {
			return err
		}
		if len(plan.Erased)+len(plan.Kept)+len(files) == 0 {
			a.suggestProjects(cmd, h)
			a.tellOfStreamPlan(h)
			return nil
		}
		reportSinks(asJSON)
		if !a.confirm("Erase them for good?") {
			a.note("nothing was erased; --apply erases")
			return nil
		}
	}
	outcome, err := s.Purge(ctx, request)
	erased := len(outcome.Erased)
	if err != nil && erased == 0 {
		return err
	}
	err = errors.Join(err, a.printErased(outcome, files, true, asJSON))
	if erased == 0 {
		a.suggestProjects(cmd, h)
	}
	a.tellOfStream(h, erased, outcome.Messages, asJSON)
	switch {
	case erased+len(files) == 0:
	case cmd.Flags().Changed("text"):
		a.note("the agents' own transcripts may still hold the text; if it is a secret, change it")
	case request.Secrets != nil:
		a.note("the agents' own transcripts may still hold these secrets; change them")
	}
	return err
}

func (f *purgeFlags) request(a *app, cmd *cobra.Command, h *openedHome) (r purge.Request, err error) {
	conditions := []string{"event", "text", "session", "project", "older-than", "agent"}
	if err := refuseEmpty(cmd, conditions...); err != nil {
		return r, err
	}
	if !f.secrets && !slices.ContainsFunc(conditions, cmd.Flags().Changed) {
		return r, usageError(cmd, errors.New("say what to erase: --event, --text, --secrets, --session, --project or --older-than"))
	}
	var cutoff time.Time
	if f.until != "" {
		cutoff, err = when.Cutoff(f.until, a.now())
		if err != nil {
			return r, usageError(cmd, fmt.Errorf("--older-than: %w", err))
		}
	}
	if f.text == "-" {
		if a.canAsk() {
			a.note("type or paste the text, then Enter and Ctrl-D (on Windows, Ctrl-Z and Enter)")
		}
		text, err := io.ReadAll(io.LimitReader(a.stdin, 1<<20+1))
		if len(text) > 1<<20 {
			err = usageError(cmd, errors.New("--text is larger than 1 MiB; give a part of it"))
		}
		if err != nil {
			return r, err
		}
		f.text = strings.TrimRight(textio.Decode(text), "\r\n")
	}
	if cmd.Flags().Changed("text") && len(f.text) < shortestPurgeText {
		return r, usageError(cmd, fmt.Errorf("--text needs at least %d bytes, or it would match by chance", shortestPurgeText))
	}
	r = purge.Request{Text: f.text, Events: f.events}
	r.Query, err = h.projectQuery(cmd.Context(), f.project)
	if err != nil {
		return r, err
	}
	r.Agent, r.Session, r.Prefix = strings.ToLower(f.agent), f.session, true
	if f.secrets {
		r.Secrets = new(h.Redactor())
	}
	r.Until = cutoff
	r.Session, err = h.ledger.SessionID(cmd.Context(), r.Query)
	if err != nil || r.Session == "" {
		return r, err
	}
	r.Session, err = a.unrecordedSession(h, r.Agent, r.Session)
	return r, err
}

// wholeFiles names the files that a purge removes, each with the reason.
func wholeFiles(target *purge.Home, r purge.Request) (files []string) {
	holding, _ := target.FilesWith(r) // the purge itself reports one that cannot be read
	reason := ", which has the text"
	if r.Text == "" {
		reason = ", which has a secret"
	}
	for _, path := range holding {
		files = append(files, path+reason)
	}
	for _, path := range target.Unreadable(r) {
		files = append(files, path+", which cannot be read and may hold what is erased")
	}
	return files
}

func (a *app) printErased(outcome purge.Outcome, files []string, applied, asJSON bool) error {
	erased := outcome.Erased
	verb, say := "would erase", a.sayBeside(asJSON)
	if applied {
		verb = "erased"
	}
	for _, file := range files {
		say("%s all of %s", verb, file)
	}
	if copies := outcome.Kept.Copies(); len(copies) > 0 {
		say("%s %s that hookledger restore lists, in %s", verb, plural(len(copies), "kept file"), copies.Folder())
	}
	if len(erased) == 0 {
		a.note("no event matches")
		return nil
	}
	t := a.newTable("AGENT", "SESSION", "EVENTS")
	for i, s := range erased {
		switch {
		case asJSON:
			if err := a.printJSON(erasedRow{s.Agent, s.SessionID, len(s.Keys), applied, memoriesOf(s, outcome.Memories)}); err != nil {
				return err
			}
		case i < planRows:
			t.add(s.Agent, s.SessionID, strconv.Itoa(len(s.Keys)))
		case i == planRows:
			t.add("", fmt.Sprintf("and %d more; --json lists all", len(erased)-planRows), "")
		}
	}
	if err := t.flush(); err != nil {
		return err
	}
	if !asJSON {
		a.say("%s %s in %s", verb, plural(purge.Count(erased), "event"), plural(len(erased), "session"))
	}
	for _, one := range outcome.Memories {
		line := fmt.Sprintf("%s memory %s (%s, %s)", verb, one.ID, one.Status, scopeName(one.Project, one.Global))
		if !applied { // or an agent that ran the command would record the words again
			line += ": " + one.Text
		}
		say("%s", line)
	}
	return nil
}

// reportErased tells of the purges that came with a home or a file.
func (a *app) reportErased(events int) {
	if events > 0 {
		a.say("erased %s that the source had purged", plural(events, "event"))
	}
}

// findHolders finds the sinks that have copies of what a purge is about to erase,
// to tell of afterwards. It must not stand in the purge's way, so it only warns.
func (a *app) findHolders(ctx context.Context, h *openedHome, plan func() ([]jsonl.Erased, error)) (tell func(asJSON bool)) {
	holders, err := a.forwarder(h).Holders(ctx, plan)
	return func(asJSON bool) {
		say := a.sayBeside(asJSON)
		if err != nil {
			a.note("warning: it is not known which sinks have these events: %v", err)
		}
		for _, holder := range holders {
			has, what := "already has", ""
			if holder.Unsure {
				has = "may already have up to"
			}
			if holder.MetadataOnly {
				what = ", as metadata only"
			}
			say("%s %s %d of them%s", holder.Sink, has, holder.Events, what)
		}
		if len(holders) > 0 {
			say("a sink keeps its copies; a home that consumes them and trusts this origin erases its own")
		}
	}
}

type erasedRow struct {
	Agent     string `json:"agent"`
	SessionID string `json:"session_id"`
	Events    int    `json:"events"`
	Applied   bool   `json:"applied"`
	// Memories are the ids of those that were said in these events, and go.
	Memories []string `json:"memory_ids,omitempty"`
}

func memoriesOf(session jsonl.Erased, lost []*memory.Memory) (ids []string) {
	erased := func(key string) bool {
		_, found := slices.BinarySearch(session.Keys, key)
		return found
	}
	for _, one := range lost {
		if slices.ContainsFunc(one.SourceKeys, erased) {
			ids = append(ids, one.ID)
		}
	}
	return ids
}
