package otlp_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/sinks/otlp"
	"github.com/hookledger/hookledger/sinks/sinktest"
	"github.com/hookledger/hookledger/taxonomy"
)

type event = envelope.HookEventEnvelope

// A collector decodes requests with the OpenTelemetry collector's own package.
type collector struct {
	t   *testing.T
	url string

	mu     sync.Mutex
	spans  []ptrace.Span
	bodies string
}

func newCollector(t *testing.T) *collector {
	c := &collector{t: t}
	c.url = serve(t, c.receive)
	return c
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func (c *collector) receive(_ http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // a failure shows next
	traces, err := new(ptrace.JSONUnmarshaler).UnmarshalTraces(body)
	if err != nil || r.URL.Path != "/v1/traces" || r.Header.Get("Content-Type") != "application/json" {
		c.t.Errorf("%s: %v", r.URL.Path, err)
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.bodies += string(body)
	for _, resource := range traces.ResourceSpans().All() {
		if _, ok := resource.Resource().Attributes().Get("service.name"); !ok {
			c.t.Error("a resource has no service.name")
		}
		for _, span := range resource.ScopeSpans().At(0).Spans().All() {
			c.spans = append(c.spans, span)
		}
	}
}

func open(t *testing.T, url string, options otlp.Options) *otlp.Sink {
	t.Helper()
	sink, err := otlp.New(url, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = sink.Close() })
	return sink
}

func send(t *testing.T, sink *otlp.Sink, batch ...event) {
	t.Helper()
	results, err := sink.Append(t.Context(), batch)
	if err != nil || slices.ContainsFunc(results, func(r sinks.Result) bool { return r.Outcome != sinks.Stored }) {
		t.Fatalf("Append = %v, %v", results, err)
	}
}

func attribute(s ptrace.Span, key string) string {
	if v, ok := s.Attributes().Get(key); ok {
		return v.AsString()
	}
	return ""
}

var epoch = time.Date(2026, 1, 2, 3, 4, 0, 0, time.UTC)

// tree draws the spans below a parent, each with its seconds and outcome.
func (c *collector) tree(parent, indent string) (lines []string) {
	for _, s := range c.spans {
		if s.ParentSpanID().String() == parent {
			start, end := s.StartTimestamp().AsTime().Sub(epoch).Seconds(), s.EndTimestamp().AsTime().Sub(epoch).Seconds()
			lines = append(lines, strings.TrimRight(fmt.Sprintf("%s%s %g-%g %s", indent, s.Name(), start, end, attribute(s, "hookledger.outcome")), " "))
			lines = append(lines, c.tree(s.SpanID().String(), indent+"  ")...)
		}
	}
	return lines
}

// session makes one event a second from lines like "tool.before turn=t1 call=c1".
func session(lines ...string) (events []event) {
	for i, line := range lines {
		words := strings.Fields(line)
		e := sinktest.Sample("s", i+1)
		e.Agent, e.Kind, e.TurnID, e.Data, e.OccurredAt = "claude", taxonomy.Kind(words[0]), "", envelope.Data{}, epoch.Add(time.Duration(i)*time.Second)
		d := &e.Data
		if strings.HasPrefix(line, "tool.") {
			d.Tool.Name = "Bash"
		}
		fields := map[string]*string{
			"turn": &e.TurnID, "sub": &e.SubagentID, "model": &e.Routing.Model, "link": &e.Trace.Link, "prompt": &d.Prompt, "response": &d.Response,
			"type": &d.AgentType, "outcome": (*string)(&d.Outcome), "call": &d.Tool.CallID, "command": &d.Tool.Command, "output": &d.Tool.Output,
			"error": &d.Tool.Error, "result": (*string)(&d.Tool.Outcome), "veto": (*string)(&d.Veto.Decision), "rule": &d.Veto.Rule,
		}
		for _, word := range words[1:] {
			if name, value, _ := strings.Cut(word, "="); name == "ms" {
				_, _ = fmt.Sscan(value, &d.Tool.DurationMS)
			} else {
				*fields[name] = value
			}
		}
		e.Trace = envelope.NewTrace(&e, e.Trace.Link)
		events = append(events, e)
	}
	return events
}

func historyOf(events []event) func(context.Context, string, string, func(*event) error) error {
	return func(_ context.Context, _, _ string, visit func(*event) error) error {
		for _, e := range events {
			if err := visit(&e); err != nil {
				return err
			}
		}
		return nil
	}
}

func TestSuite(t *testing.T) {
	sinktest.Run(t, func(t *testing.T) sinktest.Backend {
		c := newCollector(t)
		return sinktest.Backend{Sink: open(t, c.url, otlp.Options{Content: true}), TurnKeys: func() (keys []string) {
			for _, s := range c.spans {
				if attribute(s, "gen_ai.operation.name") == "invoke_agent" {
					keys = append(keys, attribute(s, "hookledger.key"))
				}
			}
			return keys
		}}
	})
}

func TestSpansAreTheSameHoweverEventsArrive(t *testing.T) {
	for _, c := range []struct {
		name         string
		events, want []string
	}{
		{
			"parallel calls with ids, and the host's own duration",
			[]string{
				"session.start", "prompt.submit turn=t", "tool.before turn=t call=a", "tool.before turn=t call=b",
				"tool.after turn=t call=a result=ok", "tool.after turn=t call=b ms=250 result=failed", "turn.end turn=t outcome=ok", "turn.usage turn=t",
			},
			[]string{"  invoke_agent claude 1-6 ok", "    execute_tool Bash 2-4 ok", "    execute_tool Bash 4.75-5 failed", "    chat 7-7"},
		},
		{
			"no ids at all, and a call that never ends",
			[]string{
				"session.start", "prompt.submit", "tool.before command=a", "tool.before command=b", "tool.before command=c",
				"tool.after command=a", "tool.after command=b", "turn.end", "prompt.submit", "turn.end",
			},
			[]string{"  invoke_agent claude 1-7", "    execute_tool Bash 2-5", "    execute_tool Bash 3-6", "    execute_tool Bash 4-4 unfinished", "  invoke_agent claude 8-9"},
		},
		{
			"denied calls, with and without a tool.after",
			[]string{"session.start", "prompt.submit turn=t", "tool.before call=a veto=deny", "tool.after call=a result=failed", "tool.before call=b veto=deny", "turn.end"},
			[]string{"  invoke_agent claude 1-5", "    execute_tool Bash 2-2 denied", "    execute_tool Bash 4-4 denied"},
		},
		{
			"turns that are interrupted",
			[]string{"session.start", "prompt.submit turn=t", "prompt.submit turn=u", "tool.before turn=u call=a", "session.end"},
			[]string{"  invoke_agent claude 1-1 unfinished", "  invoke_agent claude 2-3 unfinished", "    execute_tool Bash 3-3 unfinished"},
		},
		{
			"a turn that goes on after its end",
			[]string{"session.start", "prompt.submit turn=t", "prompt.submit turn=t", "turn.end turn=t", "tool.before turn=t call=a", "tool.after turn=t call=a", "turn.end turn=t"},
			[]string{"  invoke_agent claude 1-3", "  invoke_agent claude 4-6", "    execute_tool Bash 4-5"},
		},
		{
			"a subagent with a turn id of its own",
			[]string{
				"session.start", "prompt.submit turn=t", "subagent.start turn=u sub=x type=explore", "tool.before turn=u sub=x call=a",
				"tool.after turn=u sub=x call=a", "subagent.end turn=u sub=x", "turn.end turn=t",
			},
			[]string{"  invoke_agent claude 1-6", "    invoke_agent explore 2-5", "      execute_tool Bash 3-4"},
		},
	} {
		events, want := session(c.events...), append([]string{"session claude 0-0"}, c.want...)
		var first string
		for _, way := range []string{"in one batch", "one by one", "one in each run"} {
			collector := newCollector(t)
			sink := open(t, collector.url, otlp.Options{})
			if way == "in one batch" {
				send(t, sink, events...)
			}
			for i := 0; way != "in one batch" && i < len(events); i++ {
				if way == "one in each run" {
					sink = open(t, collector.url, otlp.Options{History: historyOf(events)})
				}
				send(t, sink, events[i])
			}
			if diff := cmp.Diff(want, collector.tree("", "")); diff != "" || len(collector.spans) != len(want) {
				t.Errorf("%s, %s: %d spans\n%s", c.name, way, len(collector.spans), diff)
			}
			var ids string
			for _, s := range collector.spans {
				ids += s.TraceID().String() + s.SpanID().String()
			}
			if first == "" {
				first = ids
			} else if ids != first {
				t.Errorf("%s, %s: the ids differ", c.name, way)
			}
		}
	}
}

func TestAReusedCallIDGivesTwoSpans(t *testing.T) {
	c := newCollector(t)
	send(t, open(t, c.url, otlp.Options{}), session("prompt.submit", "tool.before call=0", "tool.after call=0", "tool.before call=0", "tool.after call=0")...)
	if len(c.spans) != 3 || c.spans[1].SpanID() == c.spans[2].SpanID() {
		t.Errorf("got %s", c.bodies)
	}
}

func TestAttributes(t *testing.T) {
	const link = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"
	events := session("session.start model=m1", "prompt.submit turn=t prompt=PRIVATE-ask link="+link, "tool.before turn=t call=a command=PRIVATE-run",
		"tool.after turn=t call=a output=PRIVATE-out error=PRIVATE-bad result=failed", "message.assistant turn=t response=PRIVATE-say", "turn.end turn=t", "turn.usage turn=t")
	events[3].Data.Tool.ExitCode = new(int64(2))
	events[6].Data.Usage = envelope.Usage{InputTokens: 1, OutputTokens: 2, CacheReadTokens: 30, CacheWriteTokens: 400}
	c := newCollector(t)
	send(t, open(t, c.url, otlp.Options{Content: true}), events...)
	call, turn, usage := c.spans[1], c.spans[2], c.spans[3]
	for s, want := range map[ptrace.Span]map[string]string{
		call: {
			"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "Bash", "gen_ai.tool.call.id": "a", "error.type": "failed",
			"gen_ai.tool.call.arguments": `{"command":"PRIVATE-run"}`, "gen_ai.tool.call.result": "PRIVATE-out", "hookledger.tool.exit_code": "2",
		},
		turn: {
			"gen_ai.operation.name": "invoke_agent", "gen_ai.provider.name": "anthropic", "gen_ai.agent.name": "claude",
			"gen_ai.conversation.id": "s", "gen_ai.request.model": "m1", "error.type": "",
			"gen_ai.input.messages":  `[{"role":"user","parts":[{"type":"text","content":"PRIVATE-ask"}]}]`,
			"gen_ai.output.messages": `[{"role":"assistant","parts":[{"type":"text","content":"PRIVATE-say"}],"finish_reason":"stop"}]`,
		},
		usage: {
			"gen_ai.usage.input_tokens": "431", "gen_ai.usage.output_tokens": "2",
			"gen_ai.usage.cache_read.input_tokens": "30", "gen_ai.usage.cache_write.input_tokens": "400",
		},
	} {
		for key, value := range want {
			if got := attribute(s, key); got != value {
				t.Errorf("%s: %s = %q, want %q", s.Name(), key, got, value)
			}
		}
	}
	if got := (envelope.Trace{TraceID: call.TraceID().String(), SpanID: call.SpanID().String(), ParentSpanID: call.ParentSpanID().String()}); got != events[3].Trace {
		t.Errorf("the call's ids are %v, and its envelope's %v", got, events[3].Trace)
	}
	if call.Status().Code() != ptrace.StatusCodeError || call.Status().Message() != "PRIVATE-bad" || call.Kind() != ptrace.SpanKindInternal {
		t.Errorf("the call has status %v and kind %v", call.Status().Code(), call.Kind())
	}
	if turn.Links().Len() != 1 || turn.Links().At(0).SpanID().String() != "b7ad6b7169203331" {
		t.Error("the turn does not link to its TRACEPARENT")
	}

	c = newCollector(t)
	send(t, open(t, c.url, otlp.Options{}), events...)
	send(t, open(t, c.url, otlp.Options{Content: true, History: historyOf(events)}), events[3].MetadataOnly(), events[5].MetadataOnly())
	if len(c.spans) != 6 || strings.Contains(c.bodies, "PRIVATE") {
		t.Errorf("content was sent unasked: %s", c.bodies)
	}
}

func TestRevisionsAndProductEventsSendNothing(t *testing.T) {
	revised, own := sinktest.Sample("s", 1), sinktest.Sample("s", 1)
	revised.Revision, own.Agent = 1, taxonomy.Product
	send(t, open(t, serve(t, func(http.ResponseWriter, *http.Request) { t.Error("there was a request") }), otlp.Options{}), revised, own)
}

func TestOddTimesGiveValidSpans(t *testing.T) {
	events := session("prompt.submit", "tool.after ms=9007199254740991", "turn.end")
	events[0].OccurredAt = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)
	c := newCollector(t)
	send(t, open(t, c.url, otlp.Options{}), events...)
	if len(c.spans) != 3 || slices.ContainsFunc(c.spans, func(s ptrace.Span) bool { return s.StartTimestamp() > s.EndTimestamp() }) {
		t.Errorf("got %s", c.bodies)
	}
}

func TestABatchThatFailedGivesTheSameSpansLater(t *testing.T) {
	var down atomic.Bool
	c, events := newCollector(t), session("session.start", "prompt.submit", "turn.end")
	sink := open(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		if down.Load() {
			http.Error(w, "Client sent an HTTP request to an HTTPS server.", http.StatusBadRequest)
			return
		}
		c.receive(w, r)
	})+"/v1/traces", otlp.Options{})
	send(t, sink, events[:2]...)
	down.Store(true)
	if _, err := sink.Append(t.Context(), events[2:]); err == nil {
		t.Fatal("Append succeeded")
	}
	down.Store(false)
	send(t, sink, events[2:]...)
	if diff := cmp.Diff([]string{"session claude 0-0", "  invoke_agent claude 1-2"}, c.tree("", "")); diff != "" {
		t.Error(diff)
	}
}

func TestWhatTheCollectorRejectsIsRefusedAndNotSentAgain(t *testing.T) {
	for status, body := range map[int]string{
		http.StatusOK:         `{"partialSuccess":{"rejectedSpans":"1","errorMessage":"too old"}}`,
		http.StatusBadRequest: `{"code":3,"message":"too old"}`,
	} {
		var requests atomic.Int64
		sink := open(t, serve(t, func(w http.ResponseWriter, _ *http.Request) {
			requests.Add(1)
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(status)
			fmt.Fprint(w, body)
		}), otlp.Options{})
		results, err := sink.Append(t.Context(), session("session.start", "prompt.submit", "turn.end")[1:])
		if err != nil || results[0].Outcome != sinks.Stored || !strings.Contains(fmt.Sprint(results[1].Reason), "too old") || requests.Load() != 1 {
			t.Errorf("%d: Append = %v, %v after %d requests", status, results, err, requests.Load())
		}
	}
}
