//go:build slow

package soak

import (
	"bufio"
	"context"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/hookledger/hookledger/internal/testenv/natstest"
)

// browse starts the page, looks through it, and kills it during a request.
func (s *soak) browse(ctx context.Context, r *rand.Rand) {
	pause(ctx, r, 300*time.Millisecond)
	if !s.wants("page shown") {
		return
	}
	var stderr strings.Builder
	serving, kill := context.WithCancel(ctx)
	defer kill()
	cmd, wasFull := s.command(serving, "hookledger", "ui", "--listen", "127.0.0.1:0"), s.disk.watch()
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err == nil {
		line, _ := bufio.NewReader(stdout).ReadString('\n')
		err = s.look(serving, kill, r, strings.TrimSpace(line))
		if serving.Err() != nil {
			err = nil
		}
		kill()
		_ = cmd.Wait() // it was killed
	}
	if err != nil && ctx.Err() == nil && !wasFull() || strings.Contains(stderr.String(), "goroutine ") {
		s.fault("the page went away: %v: %s", err, &stderr)
	}
}

func (s *soak) look(ctx context.Context, kill func(), r *rand.Rand, address string) error {
	site, err := url.Parse(address)
	if err != nil {
		return err
	}
	token, client := site.Query().Get("token"), http.Client{Timeout: natstest.Patience + *length}
	for left := 3 + r.IntN(20); left > 0; left-- {
		pause(ctx, r, 300*time.Millisecond)
		s.hosts.Lock()
		session := "/sessions/claude/" + s.hosts.open[0]
		s.hosts.Unlock()
		path := []string{"/", "/sessions", "/search?q=migration", "/memory", "/dreams", session, session}[r.IntN(7)]
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+site.Host+path, nil)
		if err != nil {
			return err
		}
		request.Header.Set("Authorization", "Bearer "+token)
		if left == 1 {
			time.AfterFunc(time.Duration(r.Int64N(int64(50*time.Millisecond))), kill)
		}
		wasFull := s.disk.watch()
		response, err := client.Do(request)
		if err != nil {
			return err
		}
		body, err := io.ReadAll(response.Body)
		_ = response.Body.Close()
		switch {
		case err != nil:
			return err
		case response.StatusCode == http.StatusOK:
			s.count("page shown")
		case response.StatusCode == http.StatusNotFound && path == session: // not stored yet, or purged
		case !wasFull():
			_, main, _ := strings.Cut(string(body), "<main")
			s.fault("GET %s: %s: %s", path, response.Status, main)
		}
	}
	return nil
}
