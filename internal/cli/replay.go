package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/importer"
	"github.com/hookledger/hookledger/internal/purge"
	"github.com/hookledger/hookledger/internal/remote"
	"github.com/hookledger/hookledger/internal/syncer"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

func (a *app) replayCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "replay",
		Short: "Stream events from one ledger to another, or reprocess them",
		Long: `Stream events from a source to a sink. Both default to the local ledger.

A file:// URL names one file if it ends in .jsonl, and otherwise a hookledger home.
A nats:// URL names a JetStream stream, which is read from its start or from
--since. Events keep their keys, so replaying twice adds nothing to a ledger.

--renormalize then runs today's adapters over the payloads stored in the sink,
and appends a revision wherever they read one differently.

` + remoteHelp + ` Either way the sink's since and filters do not apply.`,
		Example: `  hookledger replay --to file:///mnt/backup/hookledger
  hookledger replay --since 7d --agent codex --to file://codex.jsonl
  hookledger replay --from nats://127.0.0.1:4222 --since 2d
  hookledger replay --renormalize`,
	}
	var f filter
	f.addEventFlags(a, cmd)
	from := cmd.Flags().String("from", "", "the source's `URL`")
	to := cmd.Flags().String("to", "", "the sink's `URL`")
	renormalize := cmd.Flags().Bool("renormalize", false, "run today's adapters over the stored payloads")
	mine := mineFlag(cmd, "the --from backup is yours: its memories and skills count here")
	asJSON := jsonFlag(cmd)
	var remoteFlag remoteFlags
	remoteFlag.add(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := refuseEmpty(cmd, "from", "to", "agent", "session", "project", "kind", "since", "until"); err != nil {
			return err
		}
		h, err := a.openHomeToWrite()
		if err != nil {
			return err
		}
		if err := remoteFlag.check(a, h, *from, *to); err != nil {
			return usageError(cmd, err)
		}
		scrub := func(err error) error {
			for _, address := range [...]string{*from, *to} {
				_, end := remoteFlag.resolve(a, h, address)
				err = remote.Scrub(end.URL, err)
			}
			return err
		}
		r := &importer.Replay{Following: purgeFollower, Refused: func(err error) { a.note("%v", scrub(err)) }}
		defer r.Close()
		if err := a.openReplay(cmd.Context(), r, h, &remoteFlag, *from, *to); errors.Is(err, errNoSource) {
			return usageError(cmd, err)
		} else if err != nil {
			return err
		}
		restoring := r.From.Path != "" && r.From.Path != h.Dir && r.To.Path == h.Dir
		if !restoring && cmd.Flags().Changed("mine") {
			return usageError(cmd, errors.New("--mine is for a file:// backup that comes into this home; trust.own names your other homes on a stream"))
		}
		arrival := a.newArrival(h, mine())
		if restoring {
			r.Admitted = arrival.see
			defer arrival.report(*asJSON)
		} else if *from != "" && *to == "" {
			r.Admitted = arrival.others.see
			defer a.tellOf(arrival.others)
		}
		if r.To.Path == h.Dir {
			r.Destination = a.syncer(h).PurgeDestination()
		}
		if *renormalize && r.To.Ledger == nil {
			return usageError(cmd, errors.New("--renormalize needs a hookledger home as the sink"))
		}
		r.Query, err = f.query(a, cmd, h)
		if err == nil && r.From.Ledger != nil {
			r.Query.Session, err = r.From.Ledger.SessionID(cmd.Context(), r.Query)
		}
		if err == nil && *from != "" && r.From.Ledger != nil {
			r.Query, err = h.projects().QueryIn(cmd.Context(), r.From.Ledger, r.Query)
		}
		if err == nil && restoring && r.From.Ledger != nil {
			err = arrival.enterHome(cmd.Context(), r.From.Path)
		}
		if err == nil && (r.From.Path != r.To.Path || !*renormalize) {
			err = r.Copy(cmd.Context())
		}
		if err == nil && restoring {
			err = arrival.finish(cmd.Context())
		}
		if err == nil && *renormalize {
			err = r.Renormalize(cmd.Context(), a.options(h))
		}
		if err != nil {
			return scrub(err)
		}
		if r.From.Ledger == nil && r.Query.Session != "" && r.Counts == (importer.ReplayCounts{}) {
			a.note("nothing matches; outside a home, --session takes a whole id")
		} else if *from == "" && !*renormalize && r.Counts == (importer.ReplayCounts{}) {
			a.suggestProjects(cmd, h)
		}
		return a.reportReplay(r.Counts, *renormalize, *asJSON)
	}
	return cmd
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
		if r.From, err = openSource(ctx, opener, source); err != nil {
			return fmt.Errorf("--from: %w", err)
		}
		r.Settings = h.Settings
	}
	if to == "" {
		return nil
	}
	opener, sink := remoteFlag.resolve(a, h, to)
	if r.To, err = opener.Open(ctx, sink); err != nil {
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
		return fmt.Errorf("passed over %s that held no valid envelope, named above", plural(n.Rejected, "message"))
	}
	if n.Refused > 0 {
		return fmt.Errorf("the sink refused %s, named above", plural(n.Refused, "event"))
	}
	return err
}

func purgeFollower(dir string, ledger *jsonl.Ledger) purge.Follower {
	return syncer.Following(dir, ledger)
}
