//go:build linux

package bench

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/internal/testenv/natstest"
)

// BenchmarkGateway has one laptop send its whole ledger to serve, until that has
// stored, published and projected it all. The baseline checks, redacts, stores
// and projects the same envelopes from a file.
func BenchmarkGateway(b *testing.B) {
	size := *ledgerEvents / 10
	const noWorkers = "memory.mode = \"off\"\n" // they would add events of their own
	laptop, local, server := generated(b, LedgerOptions{Events: size}), testenv.New(b), testenv.New(b)
	laptop.Write(".hookledger/config.toml", noWorkers)
	laptop.Run("sync")
	file := laptop.UserHome + "/events.jsonl"
	laptop.Run("replay", "--to", "file://"+file)
	stored, projected := Time(b, local.Command("hookledger", "import", file)), Time(b, local.Command("hookledger", "sync"))

	token := strings.TrimSpace(server.Run("token", "create", "dev", "--rights", "write,metrics"))
	serve := server.Command("hookledger", "serve", "--listen", "127.0.0.1:0")
	log, err := serve.StderrPipe()
	if err == nil {
		err = serve.Start()
	}
	if err != nil {
		b.Fatal(err)
	}
	defer serve.Process.Kill() //nolint:errcheck // it has ended, unless the benchmark failed
	var url string
	for lines, found := bufio.NewScanner(log), false; !found && lines.Scan(); {
		url, found = strings.CutPrefix(lines.Text(), "gateway listening on ")
	}
	laptop.Write(".hookledger/token", token)
	laptop.Write(".hookledger/config.toml", noWorkers+fmt.Sprintf("[[sinks]]\nurl = %q\nsince = \"all\"\ntoken_file = \"token\"\n", url+"/v1/events"))

	began := time.Now()
	sent := Time(b, laptop.Command("hookledger", "sync"))
	answered := time.Now().Unix()
	natstest.Eventually(b, "all is published and projected", func() bool {
		metrics := scrape(b, strings.Replace(url, "//", "//dev:"+token+"@", 1))
		return metrics["stream_published_total"] == int64(size) && metrics[`task_caught_up_timestamp_seconds{task="project"}`] >= answered
	})
	if err := serve.Process.Signal(syscall.SIGTERM); err != nil || serve.Wait() != nil {
		b.Fatalf("serve: %v, %v", err, serve.ProcessState)
	}
	subject := Sample{time.Since(began), serve.ProcessState.UserTime() + serve.ProcessState.SystemTime()}
	if out := server.Run("sync"); !strings.Contains(out, "indexed 0 new") {
		b.Fatalf("serve left work: %s", out)
	}
	Report(b, subject, Sample{stored.Wall + projected.Wall, stored.CPU + projected.CPU})
	events := float64(size)
	b.ReportMetric(events/sent.Wall.Seconds(), "answered/s")
	b.ReportMetric(subject.CPU.Seconds()*1e6/events, "server-µs/event")
	b.ReportMetric(sent.CPU.Seconds()*1e6/events, "client-µs/event")
}

func scrape(b *testing.B, url string) map[string]int64 {
	response, err := http.Get(url + "/metrics") //nolint:noctx // the benchmark has a timeout
	if err != nil {
		b.Fatal(err)
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body) // what is missing is asked for again
	metrics := map[string]int64{}
	for line := range strings.Lines(string(text)) {
		var name string
		var value float64
		if n, _ := fmt.Sscanf(line, "hookledger_%s %g", &name, &value); n == 2 {
			metrics[name] = int64(value)
		}
	}
	return metrics
}
