package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv/modeltest"
)

// A sent is the parameters of one request.
type sent struct {
	MaxTokens        int                     `json:"max_tokens"`
	CompletionTokens int                     `json:"max_completion_tokens"`
	Effort           string                  `json:"reasoning_effort"`
	Output           struct{ Effort string } `json:"output_config"`
}

func sentIn(c modeltest.Call) (s sent) {
	_ = json.Unmarshal([]byte(c.Text), &s) // what is missing shows in String
	s.Effort += s.Output.Effort
	return s
}

func (s sent) String() string {
	if s.CompletionTokens > 0 {
		return fmt.Sprintf("new%d/%s", s.CompletionTokens, s.Effort)
	}
	return fmt.Sprintf("%d/%s", s.MaxTokens, s.Effort)
}

// A quirk is a server's answer to the requests that it dislikes.
type quirk struct {
	dislikes func(sent) bool
	answer   modeltest.Behaviour
}

func TestRequestsAdaptToTheServer(t *testing.T) {
	invalid := func(text string) modeltest.Behaviour { return modeltest.Raw(400, `{"error":{"message":"`+text+`"}}`) }
	hasEffort := func(s sent) bool { return s.Effort != "" }
	var (
		newName    = quirk{func(s sent) bool { return s.MaxTokens > 0 }, invalid("Use 'max_completion_tokens' instead.")}
		mustThink  = quirk{func(s sent) bool { return s.Effort == "none" }, invalid("'reasoning_effort' does not support 'none'")}
		noEffort   = quirk{hasEffort, invalid("This model does not support the effort parameter.")}
		tightLip   = quirk{hasEffort, modeltest.Raw(422, "")}
		noCredit   = quirk{func(sent) bool { return true }, invalid("Your credit balance is too low")}
		thinker    = quirk{func(s sent) bool { return s.MaxTokens < 2600 }, modeltest.RunOut("")}
		endless    = quirk{func(sent) bool { return true }, modeltest.RunOut("")}
		smallModel = quirk{func(s sent) bool { return s.MaxTokens > 3000 }, invalid("max_tokens is too large for the context length")}
	)
	for name, c := range map[string]struct {
		open      func(Endpoint) (Model, error)
		effort    string
		maxTokens int
		daily     int
		quirks    []quirk
		// want has the attempts of two questions, and "!" after one that failed.
		want string
	}{
		"a plain server":      {open: OpenAI, want: "1024/none | 1024/none"},
		"a reasoning model":   {open: OpenAI, quirks: []quirk{newName, mustThink}, want: "1024/none new1024/none new1024/low | new1024/low"},
		"no effort":           {open: Anthropic, quirks: []quirk{noEffort}, want: "1024/low 1024/ | 1024/"},
		"no reason given":     {open: OpenAI, quirks: []quirk{tightLip}, want: "1024/none 1024/ | 1024/"},
		"a wrong guess":       {open: OpenAI, quirks: []quirk{noCredit}, want: "1024/none 1024/ ! | 1024/none 1024/ !"},
		"a chosen effort":     {open: OpenAI, effort: "high", quirks: []quirk{noEffort}, want: "1024/high 1024/ | 1024/"},
		"the server's effort": {open: Anthropic, effort: ServerEffort, want: "1024/ | 1024/"},
		"a cut-off":           {open: Anthropic, quirks: []quirk{thinker}, want: "1024/low 4096/low | 4096/low"},
		"always a cut-off":    {open: Anthropic, quirks: []quirk{endless}, want: "1024/low 4096/low 8192/low 16384/low ! | 16384/low !"},
		"a small daily cap":   {open: Anthropic, daily: 6000, quirks: []quirk{endless}, want: "1024/low 3000/low ! | 3000/low !"},
		"a chosen cap":        {open: Anthropic, maxTokens: 500, quirks: []quirk{thinker}, want: "500/low ! | 500/low !"},
		"a raise is refused":  {open: Anthropic, quirks: []quirk{smallModel, thinker}, want: "1024/low 4096/low ! | 2048/low 4096/low !"},
	} {
		var attempts []string
		server := modeltest.New(t, func(w http.ResponseWriter, call modeltest.Call) {
			for _, q := range c.quirks {
				if q.dislikes(sentIn(call)) {
					q.answer(w, call)
					return
				}
			}
			modeltest.Say("hello")(w, call)
		})
		state := State(t.TempDir())
		var usage Usage
		for range 2 { // each as by a process of its own
			m, err := c.open(Endpoint{BaseURL: server.URL, Effort: c.effort})
			if err != nil {
				t.Fatal(err)
			}
			g := newGuard(t, m)
			g.State, g.MaxTokens, g.DailyTokens = state, c.maxTokens, cmp.Or(c.daily, g.DailyTokens)
			_, err = g.Complete(t.Context(), Request{Prompt: "hi"})
			for _, call := range server.Calls()[usage.Calls:] {
				attempts = append(attempts, sentIn(call).String())
			}
			if err != nil {
				attempts = append(attempts, "!")
			}
			attempts = append(attempts, "|")
			usage, err = g.Usage()
			if err != nil {
				t.Fatal(err)
			}
		}
		if got := strings.Join(attempts, " "); got != c.want+" |" {
			t.Errorf("%s: the attempts were %q, want %q", name, got, c.want)
		}
		if calls := len(server.Calls()); usage.Calls != calls || usage.Tokens < calls*modeltest.Tokens {
			t.Errorf("%s: %d attempts were charged as %+v", name, calls, usage.Record)
		}
	}
}

func TestChunksAndThinkingThatOnlyTheTotalCounts(t *testing.T) {
	reply, err := decodeOpenAI([]byte(`{"choices":[{"message":{"refusal":null,"content":[
		{"type":"thinking","thinking":[{"type":"text","text":"hm"}]},{"type":"text","text":"hel"},{"type":"text","text":"lo"}]}}],
		"usage":{"prompt_tokens":500,"completion_tokens":30,"total_tokens":2030}}`))
	if want := (Reply{Text: "hello", InputTokens: 500, OutputTokens: 1530}); reply != want || err != nil {
		t.Errorf("got %+v, %v; want %+v", reply, err, want)
	}
}

func TestAnOverflowIsRecognisedAndNotRepeated(t *testing.T) {
	for text, status := range map[string]int{
		"Your input exceeds the context window of this model.":                     400,
		"The input token count (9000) exceeds the maximum number allowed (8192).":  400,
		"Input is too long for requested model.":                                   400,
		"This model's maximum prompt length is 4096":                               400,
		"Please reduce the length of the messages or completion.":                  400,
		"'max_completion_tokens' is too large. The maximum context length is 4096": 400,
		"input length and `max_tokens` exceed context limit":                       400,
		"`inputs` tokens + `max_new_tokens` must be <= 4096":                       422,
		"the request exceeds the available context size":                           500,
	} {
		server := modeltest.New(t, modeltest.Raw(status, text))
		m, err := OpenAI(Endpoint{BaseURL: server.URL})
		if err != nil {
			t.Fatal(err)
		}
		_, err = newGuard(t, m).Complete(t.Context(), Request{Prompt: "hi"})
		if !errors.Is(err, ErrRejected) || len(server.Calls()) != 1 {
			t.Errorf("%q gave %v after %d calls", text, err, len(server.Calls()))
		}
	}
}
