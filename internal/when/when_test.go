package when

import (
	"strings"
	"testing"
	"time"
)

func TestPast(t *testing.T) {
	now := time.Date(2026, 3, 11, 15, 30, 0, 0, time.FixedZone("east", 2*3600)) // a Wednesday
	for in, want := range map[string]string{
		"2d":                            "2026-03-09T15:30:00+02:00",
		"1h30m":                         "2026-03-11T14:00:00+02:00",
		"3 Weeks ago":                   "2026-02-18T15:30:00+02:00",
		"last week":                     "2026-03-04T15:30:00+02:00",
		"today":                         "2026-03-11T00:00:00+02:00",
		"Yesterday":                     "2026-03-10T00:00:00+02:00",
		"monday":                        "2026-03-09T00:00:00+02:00",
		"2026-01-31":                    "2026-01-31T00:00:00+02:00",
		"2026/1/5":                      "2026-01-05T00:00:00+02:00",
		"Jan 5, 2026":                   "2026-01-05T00:00:00+02:00",
		"2026-01-31 09:05":              "2026-01-31T09:05:00+02:00",
		"2026-01-31T09:05:00Z":          "2026-01-31T09:05:00Z",
		"2026-01-31t09:05z":             "2026-01-31T09:05:00Z",
		"2026-01-31 09:05:00.250 +0100": "2026-01-31T09:05:00+01:00",
		"2026-01-31 09:05 UTC":          "2026-01-31T09:05:00Z",
		"20260131T090500Z":              "2026-01-31T09:05:00Z",
		"Sat, 31 Jan 2026 09:05:00 GMT": "2026-01-31T09:05:00Z",
		"January 31, 2026 9:05 pm":      "2026-01-31T21:05:00+02:00",
		"31-Jan-2026":                   "2026-01-31T00:00:00+02:00",
		"01.02.2026":                    "2026-02-01T00:00:00+02:00",
		"31/01/2026":                    "2026-01-31T00:00:00+02:00",
		"1/31/2026 09:05":               "2026-01-31T09:05:00+02:00",
		"1769850300":                    "2026-01-31T11:05:00+02:00",
		"2026-01-31 09:05 EST":          "",
		"01/02/2026":                    "",
		"2026-02-30":                    "",
		"5":                             "",
		"-2d":                           "",
		"9999y":                         "",
		"":                              "",
	} {
		got, err := Past(in, now)
		if (err != nil) != (want == "") || err == nil && got.Format(time.RFC3339) != want {
			t.Errorf("Past(%q) = %v, %v; want %q", in, got, err, want)
		}
	}
}

func TestAnAmbiguousDateIsNotGuessed(t *testing.T) {
	if _, err := Past("01/02/2026", time.Now()); err == nil || !strings.Contains(err.Error(), "could be 2026-02-01 or 2026-01-02") {
		t.Error(err)
	}
}

func FuzzPast(f *testing.F) {
	for _, seed := range []string{"1h30m", "last 3 weeks", "Jan 5, 2026 9:05 pm", "2026-01-31T09:05:00+01:00", "31/01/2026"} {
		f.Add(seed)
	}
	now := time.Date(2026, 3, 11, 15, 30, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, s string) {
		if d, err := Duration(s); err == nil && d <= 0 {
			t.Errorf("Duration(%q) = %v", s, d)
		}
		got, err := Past(s, now)
		if _, offset := got.Zone(); err != nil || offset/3600*3600 != offset || offset > 23*3600 || offset < -23*3600 {
			return
		}
		if again, err := Past(got.Format(time.RFC3339Nano), now); err != nil || !again.Equal(got) {
			t.Errorf("Past(%q) = %v, which reads back as %v, %v", s, got, again, err)
		}
	})
}
