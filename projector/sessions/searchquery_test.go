package sessions

import (
	"testing"
	"time"
)

func TestReadingDates(t *testing.T) {
	now := time.Date(2026, time.April, 15, 12, 0, 0, 0, time.UTC).In(time.FixedZone("", 13*60*60)) // already Thursday the 16th
	for text, want := range map[string]string{
		"on 8 May, 2023":       "2023-05-08 2023-05-09",
		"May 8th 2023":         "2023-05-08 2023-05-09",
		"the 3rd of Sept 2024": "2024-09-03 2024-09-04",
		"2026-03-04T09:00:00Z": "2026-03-04 2026-03-05",
		"2026/03":              "2026-03-01 2026-04-01",
		"dec 2025":             "2025-12-01 2026-01-01",
		"during 2024":          "2024-01-01 2025-01-01",
		"in May":               "1970-05-01 2100-06-01",
		"Yesterday":            "2026-04-15 2026-04-16",
		"this morning":         "2026-04-16 2026-04-16",
		"last week":            "2026-04-06 2026-04-13",
		"this month":           "2026-04-01 2026-05-01",
		"last year":            "2025-01-01 2026-01-01",
		"two months ago":       "2026-02-01 2026-03-01",
		"the past 3 days":      "2026-04-13 2026-04-16",
		"last Thursday":        "2026-04-09 2026-04-10",
		"it may march on 8080": "",
		`"yesterday"`:          "",
	} {
		got := ""
		if d := parseQuery(text, now).dates; d != nil {
			day := func(millis int64) string { return time.UnixMilli(millis).In(now.Location()).Format(time.DateOnly) }
			got = day(d[0].start) + " " + day(d[len(d)-1].end)
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
	if got := parseQuery("yesterday", time.Time{}).dates; got != nil {
		t.Errorf("with no now: %v", got)
	}
}
