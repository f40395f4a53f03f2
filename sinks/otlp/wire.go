package otlp

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/textx"
)

// maxContent is the most bytes of one piece of content. Backends drop or cut
// spans with larger attributes.
const maxContent = 32 << 10

// OTLP's numbers for a span's kind and status.
const (
	kindInternal = 1
	statusError  = 2
)

// These are OTLP's messages in their JSON form.
type (
	resourceSpans struct {
		Resource struct {
			Attributes []keyValue `json:"attributes"`
		} `json:"resource"`
		ScopeSpans [1]struct {
			Scope struct {
				Name string `json:"name"`
			} `json:"scope"`
			Spans []wireSpan `json:"spans"`
		} `json:"scopeSpans"`
	}
	wireSpan struct {
		spanContext
		ParentSpanID string        `json:"parentSpanId,omitempty"`
		Name         string        `json:"name"`
		Kind         int           `json:"kind"`
		Start        int64         `json:"startTimeUnixNano,string"`
		End          int64         `json:"endTimeUnixNano,string"`
		Attributes   []keyValue    `json:"attributes"`
		Links        []spanContext `json:"links,omitempty"`
		Status       status        `json:"status,omitzero"`
	}
	spanContext struct {
		TraceID string `json:"traceId"`
		SpanID  string `json:"spanId"`
	}
	status struct {
		Code    int    `json:"code"`
		Message string `json:"message,omitempty"`
	}
	keyValue struct {
		Key   string `json:"key"`
		Value value  `json:"value"`
	}
	value struct {
		String string `json:"stringValue,omitempty"`
		Int    *int64 `json:"intValue,string,omitempty"`
	}
)

func text(s string) value { return value{String: s} }

func count(n int64) value {
	if n == 0 {
		return value{}
	}
	return value{Int: &n}
}

func clip(s string) string {
	if len(s) <= maxContent {
		return s
	}
	return textx.Head(s, maxContent) + "…[clipped]"
}

func nonEmpty(all ...keyValue) []keyValue {
	return slices.DeleteFunc(all, func(kv keyValue) bool { return kv.Value == value{} })
}

// export returns the spans that an event has ended.
func export(e *event, spans []*span, content bool) (r resourceSpans) {
	r.Resource.Attributes = resourceAttributes(e)
	scope := &r.ScopeSpans[0]
	scope.Scope.Name = "hookledger"
	for _, s := range spans {
		scope.Spans = append(scope.Spans, s.export(content))
	}
	return r
}

func (s *span) export(content bool) wireSpan {
	trace := envelope.NewTrace(s.first, s.first.Trace.Link)
	w := wireSpan{
		spanContext: spanContext{trace.TraceID, s.id}, ParentSpanID: s.parent, Kind: kindInternal,
		Name: textx.OneLine(strings.TrimSpace(cmp.Or(operations[s.kind], "session")+" "+s.subject()), 200),
		// A clock that was set back must not give a span a negative length.
		Start: min(nanos(s.start), nanos(s.end)), End: nanos(s.end),
	}
	for _, a := range attributes {
		applies := a.on == nil || slices.Contains(a.on, s.kind)
		if applies && (content || !a.content) {
			w.Attributes = append(w.Attributes, nonEmpty(keyValue{a.key, a.value(s)})...)
		}
	}
	if link := strings.Split(trace.Link, "-"); len(link) == 4 && s.kind != callSpan {
		w.Links = []spanContext{{link[1], link[2]}}
	}
	if s.errorType() != "" {
		w.Status.Code = statusError
		if content {
			d := &s.last.Data
			w.Status.Message = clip(cmp.Or(d.Tool.Error, d.Veto.Reason, d.Error.Message))
		}
	}
	return w
}

// nanos keeps a time within the years that OTLP can hold.
func nanos(t time.Time) int64 {
	return min(max(t.UnixMilli(), 0), math.MaxInt64/int64(time.Millisecond)) * int64(time.Millisecond)
}
