package ahp

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/url"
	"strings"

	"github.com/hookledger/hookledger/internal/ahp/protocol"
	"github.com/hookledger/hookledger/internal/export"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/sessions"
)

// An export names a session and its chat by these schemes, as the specification does.
const (
	sessionScheme = "ahp-session"
	chatScheme    = "ahp-chat"
)

// Export writes a session as the notifications that a host would have sent, one
// JSON-RPC message to a line. A subagent with a session of its own follows as
// another session.
func Export(ctx context.Context, w io.Writer, src export.Source) error {
	sources, err := src.WithSubagents(ctx)
	if err != nil {
		return err
	}
	x := &exporter{out: bufio.NewWriterSize(w, 64<<10)}
	for _, src := range sources {
		err := x.session(ctx, src)
		if err != nil {
			return err
		}
	}
	return cmp.Or(x.err, x.out.Flush())
}

// An exporter writes nothing more after a failure.
type exporter struct {
	out *bufio.Writer
	err error
	seq int64
}

func (x *exporter) session(ctx context.Context, src export.Source) error {
	r, err := newRecording(ctx, src, func(h *sessions.Heading) bool { return h.EndedAt.IsZero() && h.IsMidTurn() })
	if err != nil {
		return err
	}
	chat := x.announce(src.Session)
	for plan, err := range r.forward {
		if err == nil {
			err = r.play(plan, &turnDigest{}, func(action protocol.Action) { x.actOn(chat, action) })
		}
		if err != nil || x.err != nil {
			return cmp.Or(err, x.err)
		}
	}
	return x.err
}

func (x *exporter) send(notification any) {
	line, err := protocol.Encode(notification)
	x.err = cmp.Or(x.err, err)
	if x.err == nil {
		_, x.err = x.out.WriteString(escapeControls(string(line)) + "\n")
	}
}

// escapeControls escapes what JSON allows in a string, and a terminal would act on.
func escapeControls(line string) string {
	if textx.Printable(line) == line {
		return line
	}
	var b strings.Builder
	for _, r := range line {
		if s := string(r); textx.Printable(s) == s {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, `\u%04x`, r)
		}
	}
	return b.String()
}

func (x *exporter) actOn(channel string, action protocol.Action) {
	x.seq++
	x.send(protocol.Notify(protocol.MethodAction, protocol.Envelope[protocol.Action]{Channel: channel, Action: action, ServerSeq: x.seq}))
}

// announce returns the address of the session's chat.
func (x *exporter) announce(s *sessions.Session) (chat string) {
	id := url.PathEscape(s.ID)
	chat = chatScheme + ":/" + id
	summary := protocol.SessionSummary{
		Resource: sessionScheme + ":/" + id, Provider: s.Agent, Title: s.Title, Status: protocol.StatusIdle,
		CreatedAt: protocol.Stamp(s.StartedAt), ModifiedAt: protocol.Stamp(s.ActiveAt),
		Folders: protocol.FoldersAt(s.Cwd), DefaultChat: chat, Meta: protocol.Extra{Parent: s.Parent}.Meta(),
	}
	x.send(protocol.Notify(protocol.MethodSessionAdded, protocol.SessionNews{Channel: protocol.RootURI, Summary: &summary}))
	x.actOn(summary.Resource, protocol.Action{Type: protocol.SessionReady})
	x.actOn(summary.Resource, protocol.Action{Type: protocol.SessionChatAdded, Summary: new(chatSummaryOf(&summary))})
	x.actOn(summary.Resource, protocol.Action{Type: protocol.SessionDefaultChatChanged, DefaultChat: chat})
	return chat
}
