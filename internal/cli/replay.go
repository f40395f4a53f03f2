package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/importer"
	"github.com/hookledger/hookledger/internal/origins"
	"github.com/hookledger/hookledger/internal/purge"
	"github.com/hookledger/hookledger/internal/remote"
	"github.com/hookledger/hookledger/internal/syncer"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

func (a *app) replayCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "replay",
		Short: "Copy events to or from a backup, a file or a server",
		Long: `Copy events from --from to --to, either of which is this ledger by default. Copying
twice adds nothing to a ledger.

  file://PATH  one file if it ends in .jsonl, and otherwise a hookledger home
  nats://HOST  a JetStream stream, which is read from its start or from --since

--renormalize then parses the hook payloads that the destination has stored again, with
this release, and appends a revision of each event that comes out differently.

` + remoteHelp + "\nThe since and the filters of a [[sinks]] table do not apply here.",
		Example: `  hookledger replay --to file:///mnt/backup/hookledger
  hookledger replay --since 7d --agent codex --to file://codex.jsonl
  hookledger replay --from nats://127.0.0.1:4222 --since 2d
  hookledger replay --renormalize`,
	}
	var f replayFlags
	f.addEventFlags(a, cmd)
	cmd.Flags().StringVar(&f.from, "from", "", "the `URL` to copy from")
	cmd.Flags().StringVar(&f.to, "to", "", "the `URL` to copy to")
	cmd.Flags().BoolVar(&f.renormalize, "renormalize", false, "parse the stored hook payloads again with this release")
	f.mine = mineFlag(cmd, "the --from backup is yours: its memories and skills apply here")
	asJSON := jsonFlag(cmd)
	f.remote.add(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := refuseEmpty(cmd, "from", "to", "agent", "session", "project", "kind", "since", "until"); err != nil {
			return err
		}
		h, err := a.openHomeToWrite()
		if err != nil {
			return err
		}
		if err := f.remote.check(a, h, f.from, f.to); err != nil {
			return usageError(cmd, err)
		}
		return a.runReplay(cmd, h, &f, *asJSON)
	}
	return cmd
}

type replayFlags struct {
	filter
	remote      remoteFlags
	from, to    string
	renormalize bool
	mine        func() origins.Answer
}

// scrub takes the secrets of both ends' URLs out of an error.
func (f *replayFlags) scrub(a *app, h *openedHome, err error) error {
	for _, address := range [...]string{f.from, f.to} {
		_, end := f.remote.resolve(a, h, address)
		err = remote.Scrub(end.URL, err)
	}
	return err
}

func (a *app) runReplay(cmd *cobra.Command, h *openedHome, f *replayFlags, asJSON bool) error {
	r := &importer.Replay{Following: purgeFollower, Refused: func(err error) { a.note("%v", f.scrub(a, h, err)) }}
	defer r.Close()
	err := a.openReplay(cmd.Context(), r, h, &f.remote, f.from, f.to)
	if errors.Is(err, errNoSource) {
		return usageError(cmd, err)
	}
	if err != nil {
		return err
	}
	restoring := r.From.Path != "" && r.From.Path != h.Dir && r.To.Path == h.Dir
	if !restoring && cmd.Flags().Changed("mine") {
		return usageError(cmd,
			errors.New("--mine is for a file:// backup that comes into this home; trust.own names your other homes on a stream"))
	}
	var restore *arrival
	incoming := a.newArrival(h, f.mine())
	if restoring {
		restore = incoming
		r.Admitted = incoming.see
		defer incoming.report(asJSON)
	} else if f.from != "" && f.to == "" {
		r.Admitted = incoming.others.see
		defer a.tellOf(incoming.others)
	}
	if r.To.Path == h.Dir {
		r.Destination = a.syncer(h).PurgeDestination()
	}
	if f.renormalize && r.To.Ledger == nil {
		return usageError(cmd, errors.New("--renormalize needs a hookledger home as the destination"))
	}
	r.Query, err = f.sourceQuery(a, cmd, h, r.From.Ledger)
	if err == nil {
		err = a.replay(cmd.Context(), h, r, restore, f.renormalize)
	}
	if err != nil {
		return f.scrub(a, h, err)
	}
	switch {
	case r.Counts != importer.ReplayCounts{}:
	case r.From.Ledger == nil && r.Query.Session != "":
		a.note("nothing matches; outside a home, --session takes a whole id")
	case f.from == "" && !f.renormalize:
		a.suggestProjects(cmd, h)
	}
	return a.reportReplay(r.Counts, f.renormalize, asJSON)
}

// sourceQuery returns the filter's query, in the terms of the source's ledger if it has one.
func (f *replayFlags) sourceQuery(a *app, cmd *cobra.Command, h *openedHome, source *jsonl.Ledger) (jsonl.Query, error) {
	q, err := f.query(a, cmd, h)
	if err != nil || source == nil {
		return q, err
	}
	q.Session, err = source.SessionID(cmd.Context(), q)
	if err != nil || f.from == "" {
		return q, err
	}
	return h.projects().QueryIn(cmd.Context(), source, q)
}

// replay copies, and then renormalizes if asked to. restore is nil unless a backup comes into this home.
func (a *app) replay(ctx context.Context, h *openedHome, r *importer.Replay, restore *arrival, renormalize bool) error {
	if restore != nil && r.From.Ledger != nil {
		if err := restore.enterHome(ctx, r.From.Path); err != nil {
			return err
		}
	}
	if r.From.Path != r.To.Path || !renormalize {
		if err := r.Copy(ctx); err != nil {
			return err
		}
	}
	if restore != nil {
		if err := restore.finish(ctx); err != nil {
			return err
		}
	}
	if !renormalize {
		return nil
	}
	return r.Renormalize(ctx, a.options(h))
}

// openReplay opens both ends of r. Close them after use, whatever it returns.
func (a *app) openReplay(ctx context.Context, r *importer.Replay, h *openedHome, remoteFlag *remoteFlags, from, to string) (err error) {
	r.From, r.To = remote.HomeEndpoint(h.Dir, h.ledger), remote.HomeEndpoint(h.Dir, h.ledger)
	if from != "" {
		opener, source := remoteFlag.resolve(a, h, from)
		opener.Rejected = func(err error) {
			r.Counts.Rejected++
			a.note("%v", err)
		}
		r.From, err = openSource(ctx, opener, source)
		if err != nil {
			return fmt.Errorf("--from: %w", err)
		}
		r.Settings = h.Settings
	}
	if to == "" {
		return nil
	}
	opener, sink := remoteFlag.resolve(a, h, to)
	r.To, err = opener.Open(ctx, sink)
	if err != nil {
		return fmt.Errorf("--to: %w", err)
	}
	// Another home's own config says what may be stored in it.
	if other := (home.Home{Dir: r.To.Path, Getenv: a.getenv}); r.To.Ledger != nil {
		if _, err := os.Stat(other.ConfigPath()); err == nil {
			settings := other.Load()
			r.Settings, opener.Ledger = settings, settings.Ledger(a.reportDamage)
			r.To, err = opener.Open(ctx, sink)
			return errors.Join(settings.Err, err)
		}
	}
	return nil
}

func (a *app) reportReplay(n importer.ReplayCounts, renormalized, asJSON bool) (err error) {
	if asJSON {
		err = a.printJSON(n)
	} else {
		if !renormalized || n.Stored+n.Duplicates+n.Excluded > 0 {
			a.say("replayed %s (%d already there, %d excluded)", plural(n.Stored, "event"), n.Duplicates, n.Excluded)
		}
		a.reportErased(n.Erased)
		if renormalized {
			a.say("revised %s", plural(n.Revised, "event"))
		}
	}
	if n.Rejected > 0 {
		return fmt.Errorf("skipped %s that held no valid envelope, named above", plural(n.Rejected, "message"))
	}
	if n.Refused > 0 {
		return fmt.Errorf("the sink refused %s, named above", plural(n.Refused, "event"))
	}
	return err
}

func purgeFollower(dir string, ledger *jsonl.Ledger) purge.Follower {
	return syncer.Following(dir, ledger)
}
