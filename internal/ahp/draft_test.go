package ahp

import (
	"context"
	"database/sql"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/ahp/ahptest"
	"github.com/hookledger/hookledger/internal/ahp/protocol"
	"github.com/hookledger/hookledger/internal/purge"
)

// A readHolder makes one read of the index last, as that of a long chat does.
type readHolder struct {
	armed   atomic.Bool
	held    chan struct{}
	release chan struct{}
}

func (h *readHolder) wrap(o *Options) {
	read := o.Read
	o.Read = func(ctx context.Context, visit func(*sql.Tx) error) error {
		isHeld := h.armed.Swap(false)
		err := read(ctx, visit)
		if isHeld {
			close(h.held)
			<-h.release
		}
		return err
	}
}

func TestOpeningAChatDelaysNobodyAndMissesNothing(t *testing.T) {
	t.Parallel()
	late := func(r *rig) { // in the second turn
		r.append(fromElsewhere("claude", "long", r.Clock.Add(-2500*time.Millisecond), result("late", "a")))
	}
	goOn := func(r *rig) { r.Record("claude", "long", result("c", "b"), reply("ok"), prompt("four")) }
	for name, test := range map[string]struct {
		meanwhile func(*rig)
		isWatched bool // by a client that has only its end
	}{
		"nothing":               {func(*rig) {}, false},
		"it goes on":            {goOn, false},
		"it goes on, watched":   {goOn, true},
		"a late event":          {late, false},
		"a late event, watched": {late, true},
		"a purge":               {func(r *rig) { r.Purge(purge.Request{Text: "zebras"}) }, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			holder := &readHolder{held: make(chan struct{}), release: make(chan struct{})}
			release := sync.OnceFunc(func() { close(holder.release) })
			defer release()
			r := newRig(t, holder.wrap)
			r.Record("codex", "other", prompt("hi"))
			r.Record("claude", "long", prompt("one"), reply("zebras"), prompt("two"), reply("ok"), prompt("three"), call("c", "ls"))
			chat := protocol.DefaultChatURI("claude:/long")
			watcher, opener := r.join(), r.join()
			other := watcher.Open("codex:/other")
			if test.isWatched {
				watcher.Call("subscribe", ahptest.Params{"channel": chat, "view": ahptest.Params{"turns": 1}}, nil)
			}

			holder.armed.Store(true)
			opener.Send(`{"jsonrpc":"2.0","id":"open","method":"subscribe","params":{"channel":"` + chat + `"}}`)
			receive(t, holder.held)
			test.meanwhile(r)
			r.Record("codex", "other", reply("hello"))
			awaitChat(watcher, other, "hi | hello | complete")
			release()

			opener.Call("ping", nil, nil)
			opened := opener.Chat(chat)
			watcher.Subscribe(chat)
			equal(t, opened, watcher.Chat(chat))
			equal(t, strings.Contains(framesOf(opener), "zebras"), name != "a purge")
			r.Record("claude", "long", reply("bye"))
			opener.List()
			watcher.Subscribe(chat)
			equal(t, opener.Chat(chat).Turns, watcher.Chat(chat).Turns)
		})
	}
}
