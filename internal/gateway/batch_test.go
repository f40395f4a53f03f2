package gateway_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
	httpsink "github.com/hookledger/hookledger/sinks/http"
	"github.com/hookledger/hookledger/sinks/sinktest"
)

const batch = "POST /v1/events"

func TestTheHTTPSinkAndTheGatewayPassTheSuiteAsAStore(t *testing.T) {
	t.Parallel()
	sinktest.Run(t, func(t *testing.T) sinktest.Backend {
		s := newServer(t, "")
		s.start()
		sink, err := httpsink.New(s.url+"/v1/events", httpsink.Options{Token: s.token("dev", "write")})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = sink.Close() })
		return sinktest.Backend{Sink: sink, DropsRepeats: true}
	})
}

func TestEachLineIsAnsweredFor(t *testing.T) {
	s := newServer(t, "[capture]\nexclude_projects = [\"private\"]")
	s.start()
	token := s.token("dev", "write,read")
	const secret = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
	good, excluded, stamped, purged := sinktest.Sample("s", 1), sinktest.Sample("s", 2), sinktest.Sample("s", 3), sinktest.Sample("s", 4)
	good.Data.Prompt, excluded.Project, stamped.Gateway.User, purged.Purged = "use "+secret, "private", "lead", true
	shadowed := strings.Replace(lines(sinktest.Sample("s", 5)), "}\n", `,"User":"lead"}`+"\r\n\n", 1)
	s.want(s.ask(batch, token, lines(excluded, stamped, purged)+shadowed+"{\n"+lines(good)), http.StatusUnprocessableEntity, `{"results":[{"outcome":"excluded"},`+
		`{"outcome":"refused","reason":"it has been through another gateway; give the sink no_relay = true"},{"outcome":"refused","reason":"it is what is left of a purged event"},`+
		`{"outcome":"refused","reason":"user must be spelled in lower case"},{"outcome":"refused","reason":"unexpected end of JSON input"},{"outcome":"stored"}]}`)
	s.want(s.ask(batch, token, ""), http.StatusOK, `{"results":[]}`)
	s.Write(".hookledger/config.toml", `capture.mode = "off"`)
	s.want(s.ask(batch, token, lines(sinktest.Sample("s", 6))), http.StatusServiceUnavailable, "capture.mode")
	s.stop()
	if events, found := s.Events(), testenv.FilesWith(t, s.Home, secret); len(events) != 1 || len(found) > 0 {
		t.Errorf("%d events, and the secret is in %v", len(events), found)
	}
}

func TestReadingGivesWhatTheEventsCommandDoes(t *testing.T) {
	testenv.Slow(t)
	s := newServer(t, "")
	s.Run("import", "--agent", "claude", testenv.CapturePath("claude", "events.jsonl"))
	s.Run("import", "--agent", "gemini", testenv.CapturePath("gemini", "events.jsonl"))
	s.start()
	token := s.token("lead", "read")
	for _, query := range []string{"limit=0", "agent=gemini&limit=3", "kind=tool,prompt.submit&session=7acd", "since=2020-01-01&project=/home/dev/project&kind=turn"} {
		want := s.Run(append([]string{"events", "--json"}, strings.Split("--"+strings.ReplaceAll(query, "&", " --"), " ")...)...)
		if got := s.ask("GET /v1/events?"+query, token, ""); got.body != want || want == "" || got.header.Get("Content-Type") != "application/x-ndjson" {
			t.Errorf("%s: got %d bytes, want %d", query, len(got.body), len(want))
		}
	}
	if got := s.ask("GET /v1/events?until=2020-01-01", token, ""); got.status != http.StatusOK || got.body != "" {
		t.Errorf("got %+v", got)
	}
	for query, text := range map[string]string{"sesion=x": "a filter is unknown", "since=soon": "since:", "limit=-1": "limit:", "agent=%zz": "percent-encode"} {
		s.want(s.ask("GET /v1/events?"+query, token, ""), http.StatusBadRequest, text)
	}
}
