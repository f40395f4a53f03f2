package when

import (
	"strings"
	"testing"
	"time"
	_ "time/tzdata"
)

// wednesday is the tests' present.
var wednesday = time.Date(2026, 3, 11, 15, 30, 0, 0, time.FixedZone("east", 2*3600))

// brief writes a span in a zone, without the midnights, and a moment as one time.
func brief(s Span, zone *time.Location) string {
	format := func(t time.Time) string { return strings.TrimSuffix(t.In(zone).Format("2006-01-02 15:04"), " 00:00") }
	if s.Start.Equal(s.End) {
		return format(s.Start)
	}
	return format(s.Start) + " to " + format(s.End)
}

func TestSpans(t *testing.T) {
	for want, spellings := range map[string][]string{
		"2026-03-11 15:30":                     {"now", " NOW "},
		"2026-03-09 15:30":                     {"2d", "2D", "48h", "2 days", "48 hours ago"},
		"2026-03-11 14:00":                     {"1h30m", "1H30M", "90m", "1.5h", "90 MIN ago", "14:00", "2pm", "today at 2 PM"},
		"2025-09-11 15:30":                     {"6mo", "6MO", "six months"},
		"2026-03-08 15:30 to 2026-03-11 15:30": {"last 3 days", "Last 3d", "the past three days", "in the last 72 hours"},
		"2026-03-04 15:30 to 2026-03-11 15:30": {"past week", "the last week", "last 1 week"},
		"2026-03-11 14:30 to 2026-03-11 15:30": {"last hour"},
		"2026-03-11 to 2026-03-12":             {"today", "this wednesday", "11 March"},
		"2026-03-10 to 2026-03-11":             {"Yesterday", "a day ago", "tue"},
		"2026-03-09 to 2026-03-10":             {"monday", "last Monday", "on mon", "this monday"},
		"2026-03-04 to 2026-03-05":             {"wednesday"},
		"2026-02-18 to 2026-02-19":             {"3 Weeks ago", "21 days ago"},
		"2026-03-11 to 2026-03-11 12:00":       {"this morning"},
		"2026-03-10 18:00 to 2026-03-11 06:00": {"last night"},
		"2026-03-09 to 2026-03-16":             {"this week"},
		"2026-03-02 to 2026-03-09":             {"last week"},
		"2026-02-01 to 2026-03-01":             {"last month", "2026-02", "2026/2", "feb 2026", "in February"},
		"2025-03-01 to 2025-04-01":             {"last March"},
		"2025-01-01 to 2026-01-01":             {"last year", "2025"},
		"2025-05-08 to 2025-05-09":             {"8 May", "on the 8th of may", "May 8"},
		"2024-02-29 to 2024-03-01":             {"29 Feb"},
		"2026-02-01 to 2026-02-02":             {"01.02.2026"},
		"2026-02-02 to 2026-02-03":             {"02/02/2026"},
		"2026-01-31 02:00 to 2026-02-01 02:00": {"2026-01-31 UTC"},
		"2026-01-31 to 2026-02-01": {
			"2026-01-31", "2026/1/31", "2026.1.31", "20260131", "31.01.2026", "31/01/2026", "1-31-2026", "31-Jan-2026",
			"31. January 2026", "January 31st, 2026", "Saturday January 31 2026",
		},
		"2026-01-31 11:05": {
			"2026-01-31T11:05", "2026-01-31 11:05:00", "1/31/2026 11:05", "Jan 31, 2026 11:05 am", "2026-01-31t09:05z",
			"2026-01-31 10:05:00.250 +0100", "2026-01-31T04:05-05:00", "2026-01-31T10:05+01", "20260131T090500Z",
			"Sat, 31 Jan 2026 09:05:00 GMT", "1769850300",
		},
		"2026-03-10": {"yesterday 12am"},
	} {
		for _, text := range spellings {
			span, err := Parse(text, wednesday)
			if got := brief(span, wednesday.Location()); err != nil || got != want {
				t.Errorf("%q is %s, %v; want %s", text, got, err, want)
			}
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	for cause, spellings := range map[string][]string{
		"may be minutes or months; write 6min or 6mo": {"6M", "6 M ago", "last 6M", "1y6m"},
		"could be 2026-02-01 or 2026-01-02":           {"01/02/2026", "1-2-2026 09:00"},
		"the calendar does not have":                  {"2026-02-30", "31 April", "2026-13", "13/13/2026", "0001-01-01"},
		"names a Monday, but 2026-01-31 is a Sat":     {"Monday 31 Jan 2026"},
		"unknown time zone":                           {"2026-01-31 09:05 EST"},
		"more than 200 years":                         {"9999y"},
		"is zero":                                     {"0d"},
		"is not a time":                               {"", "5", "-2d", "1,5h", "last", "last days", "this hour", "25:00", "13pm", "2d later", "the"},
	} {
		for _, text := range spellings {
			if span, err := Parse(text, wednesday); err == nil || !strings.Contains(err.Error(), cause) {
				t.Errorf("%q gives %v, %v; want %q", text, span, err, cause)
			}
		}
	}
}

func TestClockChangesAndMonthEnds(t *testing.T) {
	for _, c := range []struct{ zone, now, text, want string }{
		{"Europe/Berlin", "2026-03-29T12:00:00+02:00", "1d", "2026-03-28 11:00"},
		{"Europe/Berlin", "2026-03-29T12:00:00+02:00", "24h", "2026-03-28 10:00"},
		{"Europe/Berlin", "2026-03-30T00:30:00+02:00", "yesterday", "2026-03-28 23:00 to 2026-03-29 22:00"},
		{"Europe/Berlin", "2026-10-25T23:30:00+01:00", "today", "2026-10-24 22:00 to 2026-10-25 23:00"},
		{"Europe/Berlin", "2026-11-01T12:00:00+01:00", "2026-03-29 02:30", "the clocks skipped"},
		{"Europe/Berlin", "2026-11-01T12:00:00+01:00", "2026-10-25 02:30", "could be 2026-10-25T02:30:00+02:00 or 2026-10-25T02:30:00+01:00"},
		// Midnight is skipped in the one place, and comes twice in the other.
		{"America/Sao_Paulo", "2018-11-04T12:00:00-02:00", "today", "2018-11-04 03:00 to 2018-11-05 02:00"},
		{"America/Havana", "2023-11-05T12:00:00-05:00", "today", "2023-11-05 04:00 to 2023-11-06 05:00"},
		{"UTC", "2026-03-31T12:00:00Z", "1mo", "2026-02-28 12:00"},
		{"UTC", "2026-03-31T12:00:00Z", "last month", "2026-02-01 to 2026-03-01"},
		{"UTC", "2028-02-29T12:00:00Z", "a year ago", "2027-02-28 to 2027-03-01"},
		{"UTC", "2026-03-15T12:00:00Z", "this week", "2026-03-09 to 2026-03-16"},
	} {
		zone, err := time.LoadLocation(c.zone)
		if err != nil {
			t.Fatal(err)
		}
		now, err := time.Parse(time.RFC3339, c.now)
		if err != nil {
			t.Fatal(err)
		}
		span, err := Parse(c.text, now.In(zone))
		refused := err != nil && strings.Contains(err.Error(), c.want)
		if got := brief(span, time.UTC); got != c.want && !refused {
			t.Errorf("%q at %s in %s is %s UTC, %v; want %s", c.text, c.now, c.zone, got, err, c.want)
		}
	}
}

func TestRange(t *testing.T) {
	for _, c := range []struct{ since, until, want string }{
		{"yesterday", "yesterday", "2026-03-10 to 2026-03-11"},
		{"2026-01-01", "2026-01-31", "2026-01-01 to 2026-02-01"},
		{"2d", "1d", "2026-03-09 15:30 to 2026-03-10 15:30"},
		{"2d", "2d", "2026-03-09 15:30"},
		{"monday", "friday", "2026-03-09 to 2026-03-14"},
		{"March 1", "March 31", "2026-03-01 to 2026-04-01"},
		{"today", "yesterday", `until: "yesterday" is over before "today" begins`},
		{"6M", "", `since: "6M" may be minutes or months; write 6min or 6mo`},
	} {
		span, err := Range(c.since, c.until, wednesday)
		got := brief(span, wednesday.Location())
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("from %q until %q is %s; want %s", c.since, c.until, got, c.want)
		}
	}
}

func TestCutoff(t *testing.T) {
	if got, err := Cutoff("yesterday", wednesday); err != nil || got.Format(time.DateTime) != "2026-03-10 00:00:00" {
		t.Errorf("yesterday is %v, %v", got, err)
	}
	for _, text := range []string{"6m", "6 m ago", "last 6m"} {
		if got, err := Cutoff(text, wednesday); err == nil {
			t.Errorf("%q is %v", text, got)
		}
	}
}

func TestDuration(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"300ms": 300 * time.Millisecond, "5m0s": 5 * time.Minute, "1.5d": 36 * time.Hour, "3 Weeks": 21 * 24 * time.Hour,
		"6mo": 180 * 24 * time.Hour, "6M": 0, "0s": 0, "5": 0, "2d ago": 0, "": 0,
	} {
		if got, err := Duration(text); got != want || (err != nil) != (want == 0) {
			t.Errorf("Duration(%q) = %v, %v; want %v", text, got, err, want)
		}
	}
}

func TestFind(t *testing.T) {
	for text, want := range map[string]string{
		"the bug from last 3 days":        "last 3 days: 2026-03-08 15:30 to 2026-03-11 15:30",
		"what broke two months ago?":      "two months ago: 2026-01-01 to 2026-02-01",
		"the crash at 2026-03-04T09:00Z":  "2026-03-04T09:00Z: 2026-03-04 to 2026-03-05",
		"déploiement on Mon":              "on Mon: 2026-03-09 to 2026-03-10",
		"mid-May":                         "May: 1970-05-01 to 1970-06-01",
		"invoice of 01/02/2026":           `"01/02/2026" could be 2026-02-01 or 2026-01-02; write it as one of those`,
		"it may march now, as a 2d array": "",
		"sun v2026 2026x 30s 12:00 8080":  "",
	} {
		var got string
		for _, m := range Find(text, wednesday) {
			if m.Err != nil {
				got += m.Err.Error()
				continue
			}
			got += text[m.Start:m.End] + ": " + brief(m.Spans[0], wednesday.Location())
		}
		if got != want {
			t.Errorf("%q has %q; want %q", text, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"1h30m", "last 3 weeks", "Jan 5, 2026 9:05 pm", "2026-01-31T09:05:00+01:00", "31/01/2026"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if d, err := Duration(text); err == nil && d <= 0 {
			t.Errorf("Duration(%q) = %v", text, d)
		}
		for _, m := range Find(text, wednesday) {
			if m.Start >= m.End || m.End > len(text) || (m.Err == nil) == (m.Spans == nil) {
				t.Errorf("Find(%q) gives %+v", text, m)
			}
		}
		span, err := Parse(text, wednesday)
		if err != nil {
			return
		}
		if span.Start.IsZero() || span.End.Before(span.Start) {
			t.Errorf("Parse(%q) = %v", text, span)
		}
		again, err := Parse(span.Start.Format(time.RFC3339Nano), wednesday)
		if err != nil || !again.Start.Equal(span.Start) {
			t.Errorf("Parse(%q) = %v, which reads back as %v, %v", text, span, again, err)
		}
	})
}
