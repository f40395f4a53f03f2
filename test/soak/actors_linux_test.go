//go:build slow

package soak

import (
	"context"
	"encoding/binary"
	"math/rand/v2"
	"time"
)

func (s *soak) commandFate(r *rand.Rand) fate {
	if !s.wants("command killed") {
		return fate{}
	}
	return drawFate(r, 2, 12, 300*time.Millisecond)
}

// chore returns an actor that runs a command.
func (s *soak) chore(args ...string) actor {
	return func(ctx context.Context, r *rand.Rand) {
		pause(ctx, r, time.Second)
		if ctx.Err() == nil && s.wants(args[0]+" done") {
			s.try(s.commandFate(r), args...)
		}
	}
}

// read asks what a person would ask meanwhile.
func (s *soak) read(ctx context.Context, r *rand.Rand) {
	questions := [][]string{{"sessions"}, {"search", "migration"}, {"stats"}, {"memory", "list"}, {"events", "--limit", "50"}}
	s.chore(questions[r.IntN(len(questions))]...)(ctx, r)
}

// A doom is a purge: of a word that is no longer told, or of a session that has ended.
type doom struct{ flag, value string }

func (d *doom) takes(f *firing) bool { return d.value == f.secret || d.value == f.session }

// purge runs a purge again until it has finished once, as the manual says to.
func (s *soak) purge(ctx context.Context, r *rand.Rand) {
	pause(ctx, r, time.Second)
	if !s.wants("purge done") {
		return
	}
	if s.unfinished == nil {
		h := &s.hosts
		h.Lock()
		if len(h.ended) > 0 && r.IntN(4) == 0 {
			s.unfinished, h.ended = &doom{"--session", h.ended[0]}, h.ended[1:]
		} else {
			s.unfinished = &doom{"--text", h.secret()}
			h.secrets++
		}
		h.dooms = append(h.dooms, s.unfinished)
		h.Unlock()
	}
	if ctx.Err() == nil {
		s.finishPurge(s.commandFate(r))
	}
}

func (s *soak) finishPurge(f fate) {
	s.purging.Lock()
	defer s.purging.Unlock()
	if s.try(f, "purge", s.unfinished.flag, s.unfinished.value, "--apply") {
		s.unfinished = nil
	}
}

func (s *soak) killBackground(ctx context.Context, r *rand.Rand) {
	pause(ctx, r, 3*time.Second)
	s.endBackground()
}

func (s *soak) fillDisk(ctx context.Context, r *rand.Rand) {
	pause(ctx, r, 6*time.Second)
	if ctx.Err() != nil || !s.wants("hook refused") {
		return
	}
	if err := s.disk.fill(r); err != nil {
		s.fault("the disk cannot be filled: %v", err)
	}
	s.count("disk full")
	pause(ctx, r, time.Second)
	if s.disk.free() != nil {
		s.fault("the disk cannot be freed")
	}
}

// jumpClock sets the programs' clock off by anything from seconds to years.
func (s *soak) jumpClock(ctx context.Context, r *rand.Rand) {
	const day = 24 * time.Hour
	for _, way := range [...]struct {
		name string
		sign int64
	}{{"clock forward", 1}, {"clock back", -1}} {
		pause(ctx, r, time.Second)
		by := []time.Duration{2 * time.Second, time.Hour, 2 * day, 100 * day, 3650 * day}[r.IntN(5)]
		s.setClock(time.Duration(way.sign) * by)
		s.count(way.name)
	}
}

func (s *soak) setClock(skew time.Duration) {
	if _, err := s.clock.WriteAt(binary.NativeEndian.AppendUint64(nil, uint64(skew)), 0); err != nil {
		s.fault("the clock cannot be set: %v", err)
	}
}
