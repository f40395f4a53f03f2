package web

import (
	"cmp"
	"fmt"
	"html/template"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/sessions"
)

// functions are the templates' own. Recorded text can be of any length, so each
// piece goes through line or a function that shortens as it does.
func functions() template.FuncMap {
	return template.FuncMap{
		"line": func(width int, text any) string { return textx.OneLine(fmt.Sprint(text), width) },
		"ends": func(width int, name string) string { return textx.BothEnds(name, width) },
		"hue":  hue, "ticks": ticks, "sessionURL": sessionURL, "link": link,
		"ago": func(t time.Time) string { return ago(t, time.Now()) }, "lasting": textx.Lasting, "roughly": roughly,
		"clock":   func(t time.Time) string { return t.Local().Format(time.TimeOnly) },
		"moment":  func(t time.Time) string { return t.Local().Format("Jan 2, 2006, 15:04") },
		"exact":   func(t time.Time) string { return t.Local().Format("2006-01-02 15:04:05 MST") },
		"iso":     func(t time.Time) string { return t.UTC().Format(time.RFC3339) },
		"zone":    func() string { return time.Now().Format("MST") },
		"between": func(from, to time.Time) string { return textx.Lasting(to.UnixMilli() - from.UnixMilli()) },
		"outcome": outcomeWord, "reason": vetoReason, "lastWords": lastWords,
		"times": times, "count": count, "grouped": grouped, "percent": percent,
		"asset":  func(name string) string { return "/static/" + name + "?" + assetVersion() },
		"status": http.StatusText, "costNotice": sessions.CostNotice,
	}
}

// hue returns the CSS class that gives an agent the same colour everywhere.
func hue(agent string) string {
	const hues, unclaimed = 12, 3 // in base.css; the last few are shared
	i := builtin.TraitsOf(agent).Hue - 1
	if i < 0 || i >= hues {
		i = hues - unclaimed + int(xxhash.Sum64String(agent)%unclaimed)
	}
	return "hue" + strconv.Itoa(i)
}

// A span is a piece of a sentence that is set apart, or not.
type span struct {
	Text   string
	Marked bool
}

// ticks marks what stands between backquotes in a short text.
func ticks(width int, text string) (spans []span) {
	for i, part := range strings.Split(textx.OneLine(text, width), "`") {
		spans = append(spans, span{part, i%2 == 1})
	}
	return spans
}

func ago(t, now time.Time) string {
	switch past := now.Sub(t); {
	case past < -time.Minute:
		return t.Local().Format("Jan 2, 2006")
	case past < time.Minute:
		return "just now"
	case past < time.Hour:
		return fmt.Sprintf("%d min ago", past/time.Minute)
	case past < 24*time.Hour:
		return fmt.Sprintf("%d h ago", past/time.Hour)
	case t.Local().Year() == now.Year():
		return t.Local().Format("Jan 2, 15:04")
	}
	return t.Local().Format("Jan 2, 2006")
}

// grouped writes an integer of any type with its thousands set apart.
func grouped(n any) string {
	digits := fmt.Sprint(n)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

func roughly(n int64) string {
	if n < 10_000 {
		return grouped(n)
	}
	return textx.Roughly(n)
}

func count(n any, noun string) string {
	if number := grouped(n); number != "1" {
		return number + " " + noun + "s"
	}
	return "1 " + noun
}

func times(n int) string {
	return cmp.Or(map[int]string{1: "once", 2: "twice"}[n], count(n, "time"))
}

// percent is a length in a drawing.
func percent(part, whole int64) string {
	return strconv.FormatFloat(100*min(max(float64(part)/float64(max(whole, 1)), 0), 1), 'f', 2, 64) + "%"
}
