package cli

import "os"

func fileExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// tellOfStreamPlan says what a plan leaves out: it does not read the embedded stream.
func (a *app) tellOfStreamPlan(h *openedHome) {
	if fileExists(h.Path("data", "nats")) {
		a.note("this plan has not read the embedded stream; --apply also erases whatever matches there")
	}
}

// tellOfStream says what a purge did to the stream of serve.
func (a *app) tellOfStream(h *openedHome, events, messages int, asJSON bool) {
	say := a.say
	if asJSON {
		say = a.note
	}
	if messages > 0 {
		say("erased %s from the embedded stream", plural(messages, "message"))
	}
	hasPublished := fileExists(h.Path("data", "serve.cursor"))
	isOutside := h.Serve.NATS.URL.Reveal() != "" || !fileExists(h.Path("data", "nats"))
	if events > 0 && hasPublished && isOutside {
		say("the NATS server that serve publishes to keeps its copies")
	}
}
