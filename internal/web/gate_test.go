package web_test

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/internal/web"
)

func cookieOf(a answer) string {
	cookie, _, _ := strings.Cut(a.header.Get("Set-Cookie"), ";")
	return cookie
}

func TestTheGate(t *testing.T) {
	m := testenv.New(t)
	prompt(m, "s1", "Never touch the zebra folder.")
	s := start(m, "ui", "--allow-host", "ledger.example")
	forget := "POST " + s.find(s.page("/memory"), `action="(/memory/\w+/forget)"`)

	s.crawl(func(path string, a answer) {
		if policy := a.header.Get("Content-Security-Policy"); !strings.Contains(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("%s has the policy %q", path, policy)
		}
		s.want(s.ask("GET "+path, ""), http.StatusUnauthorized, "Sign in", "!zebra")
	}, "/", "/search?q=folder")
	s.want(s.ask("GET /sessions/claude/s1?export=ahp", "", "Accept", "*/*"), http.StatusUnauthorized, "Bearer TOKEN", "!zebra")
	s.want(s.ask("GET /?token=wrong", ""), http.StatusUnauthorized, "not this run")
	s.want(s.ask("GET /?token=", ""), http.StatusUnauthorized)
	s.want(s.ask(forget, ""), http.StatusUnauthorized)

	in := s.want(s.ask("GET /sessions?agent=claude&token="+s.token, ""), http.StatusSeeOther)
	cookie, set := cookieOf(in), in.header.Get("Set-Cookie")
	if to := in.header.Get("Location"); to != "/sessions?agent=claude" || strings.Contains(set, s.token) || !strings.Contains(set, "HttpOnly; SameSite=Lax") {
		t.Errorf("signing in led to %s, with %s", to, set)
	}
	s.want(s.ask("GET /sessions", "", "Cookie", cookie), http.StatusOK, "zebra")
	s.want(s.ask("GET /sessions", "", "Cookie", cookie[:len(cookie)-4]), http.StatusUnauthorized)
	for _, back := range []string{"//example.com/x", "https://example.com//example.com", `/\example.com`, "///example.com", "javascript:x"} {
		if to := s.ask("POST /signin", form("token", s.token, "back", back)).header.Get("Location"); !regexp.MustCompile(`^/([^/\\]|$)`).MatchString(to) {
			t.Errorf("back=%s led to %s", back, to)
		}
	}

	for host, status := range map[string]int{
		"localhost:9": http.StatusOK, "[::1]:9": http.StatusOK, "Ledger.example": http.StatusOK,
		"other.example": http.StatusForbidden, "localhost.other.example": http.StatusForbidden, "192.0.2.1": http.StatusForbidden,
	} {
		s.want(s.ask("GET /", "", "Host", host, "Authorization", "Bearer "+s.token), status)
	}

	for _, from := range [][2]string{{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"}, {"Origin", "http://127.0.0.1:9"}, {"Origin", "null"}} {
		s.want(s.ask(forget, "", "Cookie", cookie, from[0], from[1]), http.StatusForbidden, "another site")
	}
	s.want(s.ask(strings.Replace(forget, "POST", "GET", 1), "", "Cookie", cookie), http.StatusNotFound)
	s.page("/memory", "zebra")
	s.want(s.ask(forget, "", "Cookie", cookie, "Origin", s.base), http.StatusSeeOther)
	s.page("/memory", "!zebra")
}

func TestTheBrowsersCodeWorksOnce(t *testing.T) {
	key := web.NewKey()
	guarded := (&web.Gate{Check: key.Check, Exchange: key.Exchange}).Guard(http.NotFoundHandler())
	for _, want := range []int{http.StatusSeeOther, http.StatusUnauthorized} {
		w := httptest.NewRecorder()
		guarded.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "http://localhost/?token="+key.Code, nil))
		if w.Code != want {
			t.Errorf("status %d, want %d", w.Code, want)
		}
	}
}

func TestATeamsSiteChangesNothing(t *testing.T) {
	site := &web.Site{Team: true, Open: func() (*web.Home, error) { return &web.Home{}, nil }}
	for _, path := range []string{"/memory/1/forget", "/memory/1/accept", "/memory/1/edit", "/dreams/1/undo", "/skills/1/approve", "/skills/1/remove"} {
		w := httptest.NewRecorder()
		site.Handler().ServeHTTP(w, httptest.NewRequest(http.MethodPost, path, nil))
		if w.Code != http.StatusForbidden {
			t.Errorf("%s: status %d", path, w.Code)
		}
	}
}

func TestThePageUnderServe(t *testing.T) {
	m := testenv.New(t)
	create := func(user, rights string) string {
		return regexp.MustCompile(`hlt_\w+`).FindString(m.Run("token", "create", user, "--rights", rights))
	}
	reader, writer := create("lead", "read"), create("member", "write")
	m.Run("memory", "add", "--global", "Never touch the zebra folder.")
	s := start(m, "serve")
	s.token = reader
	s.want(s.ask("POST /v1/hooks/claude/UserPromptSubmit", `{"session_id":"s1","prompt":"Tidy the basket"}`, "Authorization", "Bearer "+writer), http.StatusOK)

	s.want(s.ask("GET /sessions", ""), http.StatusUnauthorized, `name="back" value="/sessions"`, "--rights read", "!basket")
	s.want(s.ask("POST /signin", form("token", writer)), http.StatusForbidden, "lacks the read right")
	cookie := cookieOf(s.want(s.ask("POST /signin", form("token", reader, "back", "/sessions")), http.StatusSeeOther))
	s.want(s.ask("POST /signin", form("token", s.base+"/?token="+reader+"\n")), http.StatusSeeOther)
	s.want(s.ask("GET /sessions", "", "Cookie", cookie), http.StatusOK, "Tidy the basket", `class="user">member<`)
	s.want(s.ask("GET /v1/events", "", "Cookie", cookie), http.StatusUnauthorized)
	s.want(s.ask("GET /", "", "Cookie", cookie, "Host", "other.example"), http.StatusForbidden, "--allow-host")
	s.crawl(func(_ string, a answer) { s.want(a, http.StatusOK, "!/forget", "!/edit", "!"+m.UserHome) }, "/")

	path := s.find(s.page("/memory"), `href="(/memory/[0-9a-f]+)"`)
	if a := s.ask("POST "+path+"/forget", "", "Cookie", cookie); a.status < http.StatusBadRequest || !strings.Contains(m.Run("memory", "list"), "zebra") {
		t.Errorf("a reader's forget got %d", a.status)
	}
	m.Run("token", "revoke", "lead")
	s.want(s.ask("GET /sessions", "", "Cookie", cookie), http.StatusUnauthorized, "revoked", "!basket")
}

func TestSigningOutEndsThatSignInOnTheServer(t *testing.T) {
	m := testenv.New(t)
	token := strings.TrimSpace(m.Run("token", "create", "lead", "--rights", "read"))
	s := start(m, "serve")
	signIn := func(headers ...string) string {
		return cookieOf(s.want(s.ask("POST /signin", form("token", token), headers...), http.StatusSeeOther))
	}
	desk, phone := signIn(), signIn()
	s.want(s.ask("GET /sessions", "", "Cookie", desk), http.StatusOK)

	s.want(s.ask("POST /signout", "", "Cookie", desk), http.StatusSeeOther)
	s.want(s.ask("GET /sessions", "", "Cookie", desk), http.StatusUnauthorized)
	s.want(s.ask("GET /sessions", "", "Cookie", phone), http.StatusOK)

	// A browser that signs in again leaves no sign-in behind that it could not end.
	again := signIn("Cookie", phone)
	s.want(s.ask("GET /sessions", "", "Cookie", phone), http.StatusUnauthorized)
	s.want(s.ask("GET /sessions", "", "Cookie", again), http.StatusOK)
}
