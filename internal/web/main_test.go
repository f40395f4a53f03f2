package web_test

import (
	"bufio"
	"encoding/json"
	"html"
	"io"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// A server is a running ui or serve.
type server struct {
	*testenv.Machine
	base, token string
}

var printedURL = regexp.MustCompile(`(http://127\.0\.0\.1:\d+)(?:/\?token=(\w+))?`)

// start runs a command that serves the page, until the test ends. A warning fails the test.
func start(m *testenv.Machine, args ...string) *server {
	m.T.Helper()
	cmd := m.Command("hookledger", append(args, "--listen", "127.0.0.1:0")...)
	said, err := cmd.StdoutPipe()
	cmd.Stderr = cmd.Stdout
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		m.T.Fatal(err)
	}
	found, ended := make(chan []string, 1), make(chan struct{})
	go func() {
		defer close(ended)
		defer close(found)
		for lines := bufio.NewScanner(said); lines.Scan(); {
			if strings.HasPrefix(lines.Text(), "warning") || strings.Contains(lines.Text(), "panic") {
				m.T.Errorf("%s said: %s", args[0], lines.Text())
			} else if match := printedURL.FindStringSubmatch(lines.Text()); match != nil {
				found <- match
			}
		}
	}()
	m.T.Cleanup(func() {
		if cmd.Process.Signal(os.Interrupt) != nil {
			_ = cmd.Process.Kill()
		}
		<-ended
		if err := cmd.Wait(); err != nil {
			m.T.Errorf("%s: %v", args[0], err)
		}
	})
	match := <-found
	if match == nil {
		m.T.Fatalf("%s printed no URL", args[0])
	}
	return &server{m, match[1], match[2]}
}

type answer struct {
	status int
	header http.Header
	body   string
}

// ask sends a request, such as "GET /", with a form and headers, and follows no redirect.
func (s *server) ask(request, form string, headers ...string) answer {
	s.T.Helper()
	method, path, _ := strings.Cut(request, " ")
	r, err := http.NewRequestWithContext(s.T.Context(), method, s.base+path, strings.NewReader(form))
	if err != nil {
		s.T.Fatal(err)
	}
	r.Header.Set("Accept", "text/html")
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
		if headers[i] == "Host" {
			r.Host = headers[i+1]
		}
	}
	response, err := http.DefaultTransport.RoundTrip(r)
	if err != nil {
		s.T.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		s.T.Fatal(err)
	}
	return answer{response.StatusCode, response.Header, string(body)}
}

// do is ask with the token. It follows a redirect.
func (s *server) do(request, form string) answer {
	s.T.Helper()
	a := s.ask(request, form, "Authorization", "Bearer "+s.token)
	if a.status == http.StatusSeeOther {
		to, _, _ := strings.Cut(a.header.Get("Location"), "#")
		return s.do("GET "+to, "")
	}
	return a
}

// want requires a status, and each of some texts in the body. One that starts with "!" must not be there.
func (s *server) want(a answer, status int, texts ...string) answer {
	s.T.Helper()
	if a.status != status {
		s.T.Errorf("status %d, want %d: %.300s", a.status, status, mainOf(a.body))
	}
	for _, text := range texts {
		if text, absent := strings.CutPrefix(text, "!"); strings.Contains(a.body, text) == absent {
			s.T.Errorf("has %q: %v, in %.3000s", text, absent, mainOf(a.body))
		}
	}
	return a
}

func (s *server) page(path string, texts ...string) answer {
	s.T.Helper()
	return s.want(s.do("GET "+path, ""), http.StatusOK, texts...)
}

func mainOf(page string) string { return page[max(strings.Index(page, "<main"), 0):] }

// find returns the first group of a pattern in a page, unescaped.
func (s *server) find(a answer, pattern string) string {
	s.T.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(a.body)
	if match == nil {
		s.T.Fatalf("no %s in %.3000s", pattern, mainOf(a.body))
	}
	return html.UnescapeString(match[1])
}

var (
	links = regexp.MustCompile(`href="([/?](?:&#|[^"#])*)`)
	alike = regexp.MustCompile(`(from|turn|at|step)=\d\d+|\?(turn|at)=\d|\d+(%C3%A9)+|\d{4}-\d\d-\d\d`)
)

// crawl visits every page that links lead to, but only one of those that are much alike.
func (s *server) crawl(visit func(path string, a answer), paths ...string) {
	s.T.Helper()
	seen := map[string]bool{}
	for ; len(paths) > 0; paths = paths[1:] {
		path := paths[0]
		shape := alike.ReplaceAllString(path, "$1$2")
		if seen[shape] || strings.HasPrefix(path, "/static/") || strings.Contains(path, "export=") || strings.Contains(path, "show=") && !strings.Contains(path, "step=3&") {
			continue
		}
		seen[shape] = true
		a := s.do("GET "+path, "")
		if a.status != http.StatusOK {
			s.T.Errorf("%.200s: status %d: %.400s", path, a.status, mainOf(a.body))
		}
		visit(path, a)
		here, _, _ := strings.Cut(path, "?")
		for _, match := range links.FindAllStringSubmatch(a.body, -1) {
			to := html.UnescapeString(match[1])
			if to[0] == '?' {
				to = here + to
			}
			paths = append(paths, to)
		}
	}
}

// fire sends Claude Code's hook for a session in the project /work/shop.
func fire(m *testenv.Machine, session, event string, fields map[string]any) {
	m.T.Helper()
	fields["session_id"], fields["cwd"] = session, "/work/shop"
	payload, err := json.Marshal(fields)
	if err != nil {
		m.T.Fatal(err)
	}
	m.Hook(string(payload), "claude", event)
}

func prompt(m *testenv.Machine, session, text string) {
	m.T.Helper()
	fire(m, session, "UserPromptSubmit", map[string]any{"prompt": text})
}

func shell(id, command, output string) map[string]any {
	return map[string]any{"tool_name": "Bash", "tool_use_id": id, "tool_input": map[string]any{"command": command}, "tool_response": output}
}

func form(pairs ...string) string {
	values := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		values.Set(pairs[i], pairs[i+1])
	}
	return values.Encode()
}
