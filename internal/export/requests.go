package export

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/terms"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/sessions"
)

const (
	// maxLookBack is how many turns before a period are searched for the request that it goes on with.
	maxLookBack = 20
	// The most characters of a prompt and of a reply in a digest.
	promptWidth = 160
	replyWidth  = 200
)

// An Ending says how the work on a request ended.
type Ending string

// The endings.
const (
	Finished    Ending = "finished"
	Failed      Ending = "failed"
	Interrupted Ending = "interrupted"
	// Unfinished is work that was still running at the period's end, or was cut off.
	Unfinished Ending = "unfinished"
)

// A Request is something that a person asked for, with the turns that only went on with it.
type Request struct {
	// Turn and Step are the prompt's.
	Turn int `json:"turn"`
	Step int `json:"step"`
	// At is when the work on it began in the period.
	At time.Time `json:"at"`
	// Prompt is the start of what was typed, on one line.
	Prompt string `json:"prompt"`
	// Continued says that it was asked before the period.
	Continued bool   `json:"continued,omitempty"`
	Ending    Ending `json:"ending"`
	// Reply is the start of the agent's last message, as plain text on one line.
	Reply string `json:"reply,omitempty"`
}

// addRequests adds what was asked in a session that is no subagent's.
func (r *digestReader) addRequests(ctx context.Context, p *projectWork, w *sessions.Work) error {
	s := &w.Session
	turns, err := r.withEarlierRequest(ctx, w)
	if err != nil {
		return err
	}
	var (
		requests []Request
		omitted  bool // the turns go on with a request that is left out
		worked   bool
	)
	for i := range turns {
		t := &turns[i]
		isOmitted, err := r.omitsTurn(ctx, s, t)
		if err != nil {
			return err
		}
		asked := requestIn(s, t)
		omitted = isOmitted || omitted && asked == ""
		if omitted {
			continue
		}
		worked = worked || t.ToolCalls > 0
		isRepeat := len(requests) > 0 && requests[len(requests)-1].Prompt == asked
		if asked != "" && !isRepeat {
			requests = append(requests, Request{
				Turn: t.Number, Step: t.Step, At: later(t.StartedAt, w.Turns[0].StartedAt, r.filter.Since),
				Prompt: asked, Continued: t.StartedAt.Before(r.filter.Since),
			})
		}
		if len(requests) > 0 && t.Number >= w.Turns[0].Number {
			requests[len(requests)-1].endWith(t, r.filter.Until)
		}
	}
	// With no ending, nothing was done about it in the period.
	requests = slices.DeleteFunc(requests, func(request Request) bool { return request.Ending == "" })
	if len(requests) > 0 {
		p.Sessions = append(p.Sessions, &DigestSession{SessionRef: refOf(s), Branch: s.Branch, Headless: s.Headless, Requests: requests})
	} else if worked {
		p.AutomaticRuns++
	}
	return nil
}

func later(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

// withEarlierRequest returns the work's turns. If the first only goes on, they start with the request before it.
func (r *digestReader) withEarlierRequest(ctx context.Context, w *sessions.Work) ([]sessions.Turn, error) {
	before := w.Turns[0].Number - 1
	if before == 0 || requestIn(&w.Session, &w.Turns[0]) != "" {
		return w.Turns, nil
	}
	earlier, err := sessions.Turns(ctx, r.Tx, &w.Session, sessions.Page{Offset: before - maxLookBack, Limit: min(before, maxLookBack)})
	for i := range slices.Backward(earlier) {
		if requestIn(&w.Session, &earlier[i]) != "" {
			return slices.Concat(earlier[i:i+1], w.Turns), err
		}
	}
	return w.Turns, err
}

// omitsTurn reports whether any of a turn's prompts is left out.
func (r *digestReader) omitsTurn(ctx context.Context, s *sessions.Session, t *sessions.Turn) (bool, error) {
	if r.Omits == nil {
		return false, nil
	}
	steps, err := sessions.StepsBesideCalls(ctx, r.Tx, s, t)
	return slices.ContainsFunc(steps, func(step sessions.Step) bool { return r.Omits(s, &step) }), err
}

// endWith takes the outcome of a further turn, as it was at a time. The zero time is now.
func (q *Request) endWith(t *sessions.Turn, until time.Time) {
	isIdle := t.ToolCalls == 0 && t.Number != q.Turn
	hasEnding := q.Ending == Finished && q.Reply != ""
	if isIdle && (hasEnding || t.Response == "") {
		return // a "thanks", or a command of the host's
	}
	q.Reply = gist(t.Response, replyWidth)
	switch {
	case !until.IsZero() && !cmp.Or(t.EndedAt, t.ActiveAt).Before(until):
		q.Ending, q.Reply = Unfinished, ""
	case t.Outcome == envelope.Failed:
		q.Ending = Failed
	case t.Outcome == envelope.Cancelled:
		q.Ending = Interrupted
	case t.EndedAt.IsZero():
		q.Ending = Unfinished
	default:
		q.Ending = Finished
	}
}

// requestIn returns what a person asked for in a turn, shortened. It returns ""
// for a turn that the host began, or whose prompt only tells the agent to go on.
func requestIn(s *sessions.Session, t *sessions.Turn) string {
	typed := strings.TrimSpace(t.TypedOf(t.Prompt))
	subject := builtin.TraitsOf(s.Agent).Subject
	if typed == "" && subject != nil {
		typed = subject(t.Prompt)
	}
	isHostCommand := strings.IndexAny(typed, "/!") == 0 && t.ToolCalls == 0 && !strings.Contains(strings.Fields(typed)[0][1:], "/")
	if isHostCommand || onlyGoesOn(typed) {
		return ""
	}
	return shorten(typed, promptWidth)
}

// fillerWords greet, agree, thank or urge on, in the languages that memory reads.
const fillerWords = `
	ok okay k kk y yes yeah yep yup ya sure right correct agreed agree approve approved confirm confirmed lgtm fine alright nope
	good great nice cool perfect awesome excellent amazing lovely sounds looks seems works worked thanks thank thx ty cheers
	please pls plz go ahead on continue proceed resume carry keep going next retry try finish start lets let us now
	option choice step one two three first second last recommended recommendation suggestion suggested plan
	hi hello hey there morning bye exit quit stop wait hmm oh ah oops sorry well still left off up back
	ja nein bitte danke weiter mach hallo gut sí si vale gracias sigue continúa continua continuar adelante dale hola por favor
	oui non merci vas daccord bonjour sim não obrigado obrigada pode prossiga olá`

// unspacedFillers are the same for scripts that have no spaces, the longest first.
var unspacedFillers = []string{
	"ありがとうございます", "お願いします", "ありがとう", "こんにちは", "ください", "続けて", "進めて", "いいえ", "はい", "続き",
	"继续", "繼續", "好的", "可以", "是的", "谢谢", "你好", "确认", "同意", "好", "是", "对", "嗯", "请", "吧",
}

// onlyGoesOn reports whether a prompt has no word that says what is wanted, as "yes, go ahead" and "2" have none.
func onlyGoesOn(prompt string) bool {
	const longest = 80
	if len(prompt) > longest {
		return false
	}
	prompt = strings.NewReplacer("'", "", "’", "").Replace(strings.ToLower(prompt))
	for _, filler := range unspacedFillers {
		prompt = strings.ReplaceAll(prompt, filler, " ")
	}
	fillers := strings.Fields(fillerWords)
	for word := range strings.FieldsFuncSeq(prompt, func(r rune) bool { return !unicode.IsLetter(r) }) {
		if len(word) > 1 && !terms.IsStop(word) && !slices.Contains(fillers, word) {
			return false
		}
	}
	return true
}

// shorten returns the start of a text on one line, cut after a sentence or else after a word.
func shorten(text string, width int) string {
	line := textx.OneLine(text, width)
	start, wasCut := strings.CutSuffix(line, "…")
	if !wasCut || strings.HasSuffix(text, line) {
		return line
	}
	sentenceEnd := max(strings.LastIndex(start, ". "), strings.LastIndex(start, "? "), strings.LastIndex(start, "! "))
	if sentenceEnd > len(start)/2 {
		return start[:sentenceEnd+1] + " …"
	}
	wordEnd := strings.LastIndexByte(start, ' ')
	if wordEnd > len(start)*3/4 {
		return start[:wordEnd] + " …"
	}
	return line
}
