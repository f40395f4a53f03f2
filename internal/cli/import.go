package cli

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/history"
	"github.com/hookledger/hookledger/internal/importer"
	"github.com/hookledger/hookledger/internal/origins"
	"github.com/hookledger/hookledger/internal/syncer"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

const afterImport = "hookledger ui shows your sessions, and hookledger stats --by project what they cost"

func (a *app) importCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import [PATH...|-]",
		Short: "Import your agents' earlier sessions, or files of events",
		Long: `With no path, import the earlier sessions of every agent on this machine. The agents'
own files are only read. It is safe to run again: nothing is stored twice, and a session
that the hooks recorded only gains what they missed.

A PATH is a file or a folder, and - is stdin. Its format is detected. It may hold:
  an agent's transcripts, database or export
  an Agent Host Protocol stream
  events, as hookledger events --json prints them
  hook payloads, as {"event": NAME, "payload": {...}} lines
  another hookledger home

Another home of your own, such as your old laptop's, also brings its memories, skills
and settings. No setting of this home is overwritten.

A line that cannot be read is reported, and the rest are still imported.`,
		Example: `  hookledger import
  hookledger import --agent codex
  hookledger import /mnt/old-laptop/.claude/projects
  hookledger import --mine /mnt/old-laptop/.hookledger
  opencode export ses_123 | hookledger import -`,
		Args: cobra.ArbitraryArgs,
	}
	agents := append(a.Adapters.Names(), history.AHP)
	agent := cmd.Flags().String("agent", "", "only this `AGENT`'s history; with a path, the agent that wrote it (default: detected)")
	complete(cmd, "agent", agents...)
	fromStart := cmd.Flags().Bool("from-start", false, "read transcripts from the start, not from where the last import stopped")
	mine := mineFlag(cmd, "the other home is yours, so import its memories, skills and settings too")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		*agent = strings.ToLower(*agent)
		if *agent == adapters.Auto {
			*agent = ""
		}
		if *agent != "" && !slices.Contains(agents, *agent) {
			return usageError(cmd, unknownName("agent", *agent, agents))
		}
		keepsHistory := slices.Contains(history.Machine{Adapters: a.Adapters}.Agents(), *agent)
		if *agent != "" && len(paths) == 0 && !keepsHistory {
			return usageError(cmd, fmt.Errorf("%s keeps no history of its own: name a file or folder, or - for stdin", *agent))
		}
		if cmd.Flags().Changed("mine") && len(paths) == 0 {
			return usageError(cmd, errors.New("--mine needs the path of a home or a backup"))
		}
		request := importRequest{paths: paths, agent: *agent, fromStart: *fromStart, mine: mine(), asJSON: *asJSON}
		stored, err := a.runImport(cmd.Context(), request)
		if err == nil && stored > 0 && a.stderrIsTerminal() {
			a.note("Next: %s.", afterImport)
		}
		return err
	}
	return cmd
}

// An importRequest is what import was asked to do. With no paths, it reads the agents' own history.
type importRequest struct {
	paths             []string
	agent             string
	mine              origins.Answer
	fromStart, asJSON bool
}

// runImport imports, reports, and returns the number of new events.
func (a *app) runImport(ctx context.Context, r importRequest) (stored int, err error) {
	h, err := a.openHomeToWrite()
	if err != nil {
		return 0, err
	}
	if a.getenv("GOMEMLIMIT") == "" {
		// Little stays in use, so collect seldom, but well before the peak matters.
		debug.SetGCPercent(300)
		debug.SetMemoryLimit(140 << 20)
	}
	progress, arrival := a.newProgress(), a.newArrival(h, r.mine)
	arrival.moving = true
	var report importReport
	im := importer.Importer{
		Ledger: h.ledger, Settings: h.Settings, Options: a.options(h), Home: h.Home, Agent: r.agent, FromStart: r.fromStart,
		Admitted:    arrival.see,
		EnterHome:   arrival.enterHome,
		Destination: a.syncer(h).PurgeDestination(),
		Rewrite:     func(ctx context.Context, change func() error) error { return syncer.Rewrite(ctx, h.Dir, change) },
		Warn:        func(err error) { a.note("warning: %v", err) },
		Report: func(p jsonl.Problem) {
			progress.clear()
			a.note("%s", p)
			report.add(p)
		},
		Progress: func(done, total int64) {
			progress.show("importing: %3d%% of %s", done*100/max(total, 1), textx.Size(total))
		},
	}
	err = a.importAll(ctx, &im, r.paths)
	progress.clear()
	if err != nil {
		return 0, err
	}
	for _, path := range im.Unsupported { // nothing can be repaired, so they do not fail the import
		im.Report(jsonl.Problem{Path: path, Message: history.ErrUnsupported.Error()})
	}
	found := im.Counts.Transcripts + im.Counts.Unchanged + im.Counts.Rejected + len(im.Unsupported)
	if len(r.paths) == 0 && found == 0 {
		a.note("found no agent's history on this machine; to import from elsewhere, name a file or folder")
	}
	finishErr := arrival.finish(ctx)
	if im.Counts.Withdrawn > 0 { // the very next prompt is to recall
		finishErr = errors.Join(finishErr, a.syncer(h).Refresh(ctx))
	}
	defer arrival.report(r.asJSON)
	report.Counts, report.Unknown = im.Counts, im.Unknown
	return im.Counts.Stored, errors.Join(a.reportImport(&report, r.asJSON), finishErr)
}

func (a *app) importAll(ctx context.Context, im *importer.Importer, paths []string) (err error) {
	switch files := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return path == "-" }); {
	case len(paths) == 0:
		err = im.Hosts(ctx)
	case len(files) < len(paths):
		err = im.Stream(ctx, importer.Stdin, a.stdin)
		if err == nil {
			err = im.Path(ctx, files...)
		}
	default:
		err = im.Path(ctx, files...)
	}
	if err != nil {
		return err
	}
	return im.Flush(ctx)
}

// An importReport is what import prints with --json.
type importReport struct {
	importer.Counts
	Unreadable []unreadableFile      `json:"unreadable,omitempty"`
	Unknown    []history.UnknownKind `json:"unknown_kinds,omitempty"`
}

// An unreadableFile is one that could not be read, in whole or in part, with its first fault.
type unreadableFile struct {
	Path    string `json:"path"`
	Line    int64  `json:"line,omitempty"`
	Message string `json:"message"`
}

func (r *importReport) add(p jsonl.Problem) {
	listed := slices.ContainsFunc(r.Unreadable, func(f unreadableFile) bool { return f.Path == p.Path })
	if !listed {
		r.Unreadable = append(r.Unreadable, unreadableFile{p.Path, p.Line, p.Message})
	}
}

func (a *app) reportImport(report *importReport, asJSON bool) (err error) {
	n := report.Counts
	for _, kind := range report.Unknown {
		a.note("left out %s of the unknown kind %s, as in %s", plural(kind.Records, kind.Agent+" record"), kind.Kind, kind.Path)
	}
	if asJSON {
		err = a.printJSON(report)
	} else {
		a.say("imported %s (%d already there, %d skipped)", plural(n.Stored, "event"), n.Duplicates, n.Skipped)
		if n.Revised > 0 {
			a.say("completed %s with what the transcripts add", plural(n.Revised, "recorded event"))
		}
		if n.Withdrawn > 0 {
			a.say("removed %s that had been stored twice", plural(n.Withdrawn, "event"))
		}
		a.reportErased(n.Erased)
		if n.Unchanged > 0 {
			a.say("skipped %s with nothing new", plural(n.Unchanged, "transcript"))
		}
		if n.Waiting > 0 {
			a.say("left %s to the hooks of sessions that are still running", plural(n.Waiting, "event"))
		}
	}
	if n.Rejected > 0 {
		return fmt.Errorf("could not read %d of the lines or files, named above; fix them and import again", n.Rejected)
	}
	return err
}
