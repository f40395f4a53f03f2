package codex

import (
	"cmp"
	"strings"
	"time"

	"github.com/hookledger/hookledger/adapters/transcript"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
)

// A form is one of the ways in which a prompt is stored. A rollout may hold it in several.
type form int

const (
	asEvent form = iota + 1
	asItem
	asTraffic
)

// prompts is what is known of the current turn's prompts.
type prompts struct {
	latest     string
	latestForm form // zero until the turn has a prompt
	answered   bool // the model has responded since
	reviewing  bool // Codex writes the prompts

	// held waits until it is known whether its turn is a fork's copy.
	held *prompt
	// unannounced are the user's messages to the model for which no event has come.
	// Until 2026 a prompt that was typed during a turn got none.
	unannounced []prompt
}

type prompt struct {
	id   string
	at   time.Time
	data envelope.Data
}

// userMessage takes a prompt that has an event or an item.
func (c *parser) userMessage(stored form, id string, p normalize.Value, at time.Time, text string) {
	c.hasEvents, c.prompts.unannounced = true, nil
	turn := p.Get("turn_id").String()
	namesNewTurn := turn != "" && turn != c.TurnID
	startsUnnamedTurn := !c.Unique && (c.prompts.latestForm != 0 || !c.Open)
	if namesNewTurn || startsUnnamedTurn {
		c.newTurn(turn, at)
	}
	if c.prompts.isOtherFormOfLatest(stored, text) {
		return
	}
	c.releasePrompt()
	c.prompts.latest, c.prompts.latestForm, c.prompts.answered = text, stored, false
	generated := c.prompts.reviewing || isContextKind(p.Get("kind").String())
	c.prompts.held = &prompt{id, at, envelope.Data{Prompt: text, Generated: generated}}
	if !c.fork.inDoubt() {
		c.releasePrompt()
	}
}

// isContextKind reads the kind that user_message events had in September 2025.
func isContextKind(kind string) bool {
	return kind == "user_instructions" || kind == "environment_context"
}

func (p *prompts) isOtherFormOfLatest(stored form, text string) bool {
	return p.latestForm != 0 && p.latestForm != stored && p.latest == text
}

// releasePrompt gives the prompt that is held.
func (c *parser) releasePrompt() {
	if c.prompts.held != nil {
		c.ask(*c.prompts.held)
		c.prompts.held = nil
	}
}

func (c *parser) ask(p prompt) {
	c.FlushReply()
	c.AskAs(p.id, p.at, p.data)
}

// flushPrompts gives all prompts that are held back, when no event can follow for them.
func (c *parser) flushPrompts() {
	c.releasePrompt()
	for _, p := range c.prompts.unannounced {
		if !c.hasEvents && !c.Unique {
			c.nextUnmarkedTurn()
		}
		c.ask(p)
	}
	c.prompts.unannounced = nil
}

// rawMessage reads a message in the model's traffic.
func (c *parser) rawMessage(p normalize.Value, at time.Time) {
	switch p.Get("role").String() {
	case "user":
		c.rawUserMessage(p.Get("content"), at)
	case "assistant":
		c.responded()
		if !c.hasEvents {
			c.agentMessage("", at, p.Get("content").Text())
		}
	}
}

func (c *parser) rawUserMessage(content normalize.Value, at time.Time) {
	if c.Cwd == "" {
		c.Cwd = cwdIn(content.Text())
	}
	text := transcript.OwnText(content, "<image", "</image>")
	eventCameFirst := c.prompts.isOtherFormOfLatest(asTraffic, text) && !c.prompts.answered
	if !c.hasItems && !eventCameFirst && !isContext(text) {
		c.prompts.unannounced = append(c.prompts.unannounced, prompt{at: at, data: envelope.Data{Prompt: text}})
	}
}

// cwdIn returns the working directory that a message of context names, or "".
func cwdIn(text string) string {
	context, _ := transcript.Element(text, "environment_context")
	tagged, _ := transcript.Element(context, "cwd")
	_, rest, _ := strings.Cut(context, "Current working directory: ")
	labelled, _, _ := strings.Cut(rest, "\n")
	return cmp.Or(tagged, strings.TrimSpace(labelled))
}

// taskFromParent starts a subagent's turn. The task itself is encrypted.
func (c *parser) taskFromParent(at time.Time) {
	if c.Nested && c.Open && c.prompts.latestForm == 0 {
		c.prompts.latestForm = asTraffic
		c.prompts.held = &prompt{id: c.TurnID, at: at}
	}
	if !c.fork.inDoubt() {
		c.releasePrompt()
	}
}
