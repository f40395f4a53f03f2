package ahp

import (
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/hookledger/hookledger/internal/testenv"
)

// knock tries to connect, and returns the status and the words of a refusal.
func (r *rig) knock(query string, options *websocket.DialOptions) string {
	conn, response, err := websocket.Dial(r.t.Context(), "ws://"+r.address+"/"+query, options)
	if response == nil {
		r.t.Fatal(err)
	}
	if err == nil {
		r.t.Cleanup(func() { _ = conn.CloseNow() })
		return "admitted"
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return fmt.Sprint(response.StatusCode, " ", string(body))
}

func TestOnlyAClientWithTheTokenAndNoForeignOriginIsAdmitted(t *testing.T) {
	t.Parallel()
	r := newRig(t, func(o *Options) { o.Origins = []string{"http://localhost:5173/"} })
	const good, noToken, foreign = "?tkn=" + rigToken, "401 the token is missing or wrong", "403 a page at"
	for _, c := range []struct{ query, bearer, origin, host, want string }{
		{query: good, want: "admitted"},
		{query: "?token=" + rigToken, want: "admitted"},
		{bearer: "Bearer " + rigToken, want: "admitted"},
		{want: noToken},
		{query: "?tkn=", want: noToken},
		{query: good + "x", want: noToken},
		{query: good[:len(good)-1], want: noToken},
		{bearer: "Basic " + rigToken, want: noToken},
		{origin: vsCodeOrigin, want: noToken},
		{query: good, origin: vsCodeOrigin, want: "admitted"},
		{query: good, origin: "http://" + r.address, want: "admitted"},
		{query: good, origin: "http://localhost:5173", want: "admitted"},
		{query: good, origin: "http://localhost:5174", want: foreign},
		{query: good, origin: "https://example.com", want: foreign},
		{query: good, origin: "null", want: foreign},
		{query: good, origin: "http://example.com:7482", host: "example.com:7482", want: foreign}, // a name that was pointed at loopback
	} {
		header := http.Header{"Authorization": {c.bearer}, "Origin": {c.origin}}
		if got := r.knock(c.query, &websocket.DialOptions{HTTPHeader: header, Host: c.host}); !strings.HasPrefix(got, c.want) {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestTheTokenLastsAndDiffersForRunning(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "ahp")
	token := func(runs bool) string {
		token, err := Token(dir, runs)
		if err != nil {
			t.Fatal(err)
		}
		return token
	}
	if first := token(false); first != token(false) || first == token(true) || len(first) < minTokenBytes {
		t.Errorf("the tokens are %q, then %q, and %q for running", first, token(false), token(true))
	}
	for _, pasted := range []string{token(true), "ws://127.0.0.1:7482/?tkn=" + token(true), "ws://127.0.0.1:7482/?tkn=" + rand.Text()} {
		e := fromElsewhere("pi", "s1", time.Now(), prompt(pasted))
		if !strings.HasSuffix(e.Data.Prompt, "token]") {
			t.Errorf("the ledger would hold %s", e.Data.Prompt)
		}
	}
	path := filepath.Join(dir, "watch.token")
	if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the token's file is %v, %v", info, err)
	}
	write := func(text string) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, saved := range testenv.Saved("sixteen-letters!\n") {
		write(saved)
		equal(t, token(false), "sixteen-letters!")
	}
	write("fifteen-letters\n")
	if _, err := Token(dir, false); err == nil || !strings.Contains(err.Error(), "at least 16 characters") {
		t.Errorf("a short token gave %v", err)
	}
}
