package origins

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/privacy"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

// A Source is a home that has written to a backup.
type Source struct {
	Person
	// Login is the user's name where no config gives another, as after a restore.
	Login string `json:"login"`
	// Origins are those that count as the owner's there, the home's own first.
	Origins []string `json:"origins"`
}

func sourcesPath(dir string) string { return filepath.Join(dir, "data", "backup-of.json") }

// SourcesOf returns the homes of which a folder is a backup. Without its list, a
// backup is judged by its events alone.
func SourcesOf(dir string) (sources []Source) {
	content, err := fsx.ReadSmall(sourcesPath(dir), 1<<20)
	if err != nil || json.Unmarshal(content, &sources) != nil {
		return nil
	}
	return slices.DeleteFunc(sources, func(s Source) bool { return len(s.Origins) == 0 })
}

// A backup is a sink for another home's folder. Before its first events it records
// there whose they are, unless that home has a life of its own.
type backup struct {
	of          home.Home
	dir         string
	ledger      *jsonl.Ledger
	sourceSaved atomic.Bool
}

// NewBackup returns the sink by which a home writes to the ledger in dir.
func NewBackup(of home.Home, dir string, ledger *jsonl.Ledger) sinks.Sink {
	return &backup{of: of, dir: dir, ledger: ledger}
}

// Append implements sinks.Sink.
func (b *backup) Append(ctx context.Context, batch []envelope.HookEventEnvelope) ([]sinks.Result, error) {
	if !b.sourceSaved.Load() {
		err := b.saveSource(ctx)
		if err != nil {
			return nil, fmt.Errorf("note whose backup it is: %w", err)
		}
		b.sourceSaved.Store(true)
	}
	return b.ledger.Append(ctx, batch)
}

func (b *backup) saveSource(ctx context.Context) error {
	target, _, err := b.ledger.Identity()
	if err != nil {
		return err
	}
	if target.Origin != "" && SourcesOf(b.dir) == nil {
		return nil
	}
	source, err := sourceOf(b.of)
	if err != nil || source.Origins == nil {
		return err
	}
	unlock, err := fsx.Lock(ctx, sourcesPath(b.dir)+".lock", time.Minute)
	if err != nil {
		return err
	}
	defer unlock()
	// A home that has taken over an earlier source's origin takes its place too.
	sources := slices.DeleteFunc(SourcesOf(b.dir), func(s Source) bool { return slices.Contains(source.Origins, s.Origins[0]) })
	content, err := json.Marshal(append(sources, source))
	if err != nil {
		return err
	}
	err = fsx.Update(sourcesPath(b.dir), append(content, '\n'))
	// In a folder that a team shares, one member's pauses are nobody else's.
	isShared := slices.ContainsFunc(sources, func(s Source) bool { return s.User != source.User })
	if err != nil || isShared {
		return err
	}
	return privacy.Carry(b.of.Dir, b.dir, time.Now())
}

// sourceOf describes a home. One that has no origin has no Origins.
func sourceOf(home home.Home) (Source, error) {
	ledger, err := jsonl.Open(home.Dir, jsonl.Options{})
	if err != nil {
		return Source{}, err
	}
	id, _, err := ledger.Identity()
	if id.Origin == "" {
		return Source{}, err
	}
	c := home.Load()
	return Source{Person: Me(c), Login: home.LoginName(), Origins: append(id.Origins(), c.Trust.Owners()...)}, nil
}

// restoredOrigins returns the origins that a backup which is now used as a home
// has yet to take over.
func (h Home) restoredOrigins(id jsonl.Identity) (origins []string) {
	sources, me := SourcesOf(h.Dir), Me(h.Settings)
	for _, s := range sources {
		sameUser := me.User == s.User || me.User == s.Login
		onlyCandidate := len(sources) == 1 && me.hasOwnName()
		if sameUser && (me.Machine == s.Machine || onlyCandidate) {
			origins = append(origins, s.Origins...)
		}
	}
	return slices.DeleteFunc(origins, func(origin string) bool { return slices.Contains(id.Origins(), origin) })
}
