package gateway

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

// A task follows the ledger, off the requests' path.
type task struct {
	name  string // in the metrics
	about string // in the log
	// A round comes at least once in every, and after a rest however often it is woken.
	rest, every time.Duration
	round       func(context.Context) error
	wakeup      chan struct{}
}

func (t *task) wake() {
	select {
	case t.wakeup <- struct{}{}:
	default:
	}
}

// tasks are those that a server is running.
type tasks struct {
	windDown, abort func()
	running         sync.WaitGroup
}

func (g *gateway) startTasks(ctx context.Context, l *link) *tasks {
	all := new(tasks)
	ctx, all.abort = context.WithCancel(ctx)
	var serving context.Context
	serving, all.windDown = context.WithCancel(ctx)

	project := &task{"project", "project", time.Second, 10 * time.Second, g.Project, make(chan struct{}, 1)}
	forward := &task{"forward", "forward", time.Second, 10 * time.Second, g.Forward, make(chan struct{}, 1)}
	publish := &task{"publish", "publish to " + l.address, 50 * time.Millisecond, 2 * time.Second,
		l.round(g.publish), make(chan struct{}, 1)}
	followers := []*task{project, forward, publish}
	g.stored = func() {
		for _, t := range followers {
			t.wake()
		}
	}
	for _, t := range followers {
		all.running.Go(func() { g.repeat(serving, ctx, t) })
	}
	// These have no last round: what they leave is safe where it is.
	others := []*task{
		{"consume", "consume from " + l.address, time.Second, 0, l.round(g.consume), nil},
		{"sync", "sync", time.Minute, 0, g.Sync, nil},
	}
	if l.keeper != nil {
		others = append(others, &task{"sweep", "erase purged events from the stream", time.Second, 0, l.round(l.keeper.sweep), nil})
	}
	for _, t := range others {
		all.running.Go(func() { g.repeat(serving, serving, t) })
	}
	return all
}

// repeat runs a task's rounds, under ctx, and one more after serving has ended.
// It logs a failure once for as long as it stays the same.
func (g *gateway) repeat(serving, ctx context.Context, t *task) {
	var logged string
	for last := false; !last && ctx.Err() == nil; {
		last = serving.Err() != nil
		began := time.Now()
		err := t.round(ctx)
		if ctx.Err() != nil {
			return // the next start goes on from there
		}
		if errors.Is(err, errLent) {
			sleep(serving, purgePollInterval)
			continue
		}
		g.metrics.round(t.name, began, err == nil)
		if err == nil {
			logged = ""
		} else if err.Error() != logged {
			logged = err.Error()
			g.Warn(fmt.Errorf("%s: %w", t.about, err))
		}
		// New events are no reason to press a peer that is down.
		sleep(serving, t.rest)
		if err != nil {
			sleep(serving, time.Second)
		}
		select {
		case <-t.wakeup:
		case <-time.After(t.every):
		case <-serving.Done():
		}
	}
}

// finish gives each task a last round, for as long as it may take.
func (all *tasks) finish(forwarded func() <-chan struct{}) {
	defer all.abort()
	defer time.AfterFunc(drainTasks, all.abort).Stop()
	all.windDown()
	all.running.Wait()
	if forwarded != nil {
		<-forwarded()
	}
}

// sleep reports whether the time passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
