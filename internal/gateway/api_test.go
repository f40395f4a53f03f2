package gateway

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/testenv"
	httpsink "github.com/hookledger/hookledger/sinks/http"
)

func TestAPI(t *testing.T) {
	offered := append(testenv.Facts("receipt: ", testenv.Fields(httpsink.Receipt{}, "json")), "route "+healthPattern, "header "+outcomeHeader)
	for _, r := range (&gateway{Server: new(Server)}).routes() {
		for _, pattern := range r.patterns {
			offered = append(offered, fmt.Sprintf("route %s, with the right %s", pattern, r.right))
		}
	}
	testenv.Promise(t, "gateway.txt", offered)

	m := newMetrics()
	m.streamUp = func() bool { return true }
	m.request("hook", http.StatusOK, 0)
	m.event("stored")
	m.round("project", time.Now(), true)
	values := regexp.MustCompile(`="[^"]*"| \S+\n`)
	offered = nil
	scrape := httptest.NewRecorder()
	m.handler.ServeHTTP(scrape, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/metrics", nil))
	for line := range strings.Lines(scrape.Body.String()) {
		if family, ok := strings.CutPrefix(line, "# TYPE "); ok {
			offered = append(offered, strings.TrimSpace(family))
		} else if strings.Contains(line, "{") {
			offered = append(offered, values.ReplaceAllString(line, ""))
		}
	}
	testenv.Promise(t, "metrics.txt", offered)
}
