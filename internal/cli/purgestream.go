package cli

import "github.com/hookledger/hookledger/internal/fsx"

// tellOfStreamPlan says what a plan leaves out: it does not read the embedded stream.
func (a *app) tellOfStreamPlan(h *openedHome) {
	if fsx.MayExist(h.Path("data", "nats")) {
		a.note("this plan has not read the embedded stream; --apply also erases whatever matches there")
	}
}

// tellOfStream says what a purge did to the stream of serve.
func (a *app) tellOfStream(h *openedHome, events, messages int, asJSON bool) {
	say := a.sayBeside(asJSON)
	if messages > 0 {
		say("erased %s from the embedded stream", plural(messages, "message"))
	}
	hasPublished := fsx.MayExist(h.Path("data", "serve.cursor"))
	isOutside := h.Serve.NATS.URL.Reveal() != "" || !fsx.MayExist(h.Path("data", "nats"))
	if events > 0 && hasPublished && isOutside {
		say("the NATS server that serve publishes to keeps its copies")
	}
}
