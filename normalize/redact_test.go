package normalize

import (
	"cmp"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/envelope"
)

func TestRedactJSON(t *testing.T) {
	token := "ghp_" + strings.Repeat("aB3", 12)
	for _, text := range []string{
		`{"env":{"apiKey":"hunter22x"}}`,
		`{"headers":{"authorization":["hunter22x"]}}`,
		`{"argv":["login","--password","hunter22x","-v"]}`,
		`{"env":[{"name":"DB_PASSWORD","value":"hunter22x"}]}`,
		`{"env":[{"value":"hunter22x","type":"plain","key":"DB_PASSWORD"}]}`,
		`{"input":{"element":"Password textbox","ref":"e5","text":"hunter22x"}}`,
		`{"selector":"input[name=password]","value":"hunter22x"}`,
		`{"db_password":{"sensitive":true,"value":"hunter22x"}}`,
		`{"command":["mysql","-uroot","-phunter22x"]}`,
		`{"command":["curl","-u","bob:hunter22x","example.com"]}`,
		`{"command":["sshpass","-p","hunter22x","ssh","h"]}`,
		`{"lines":[" intro","+<private>","+hunter22x","+</private>"]}`,
		`{"lines":["+- name: DB_PASSWORD","+  value: hunter22x"]}`,
		`{"lines":["+password: >-","+  hunter22x"]}`,
		`{"cell":["-----BEGIN PRIVATE` + ` KEY-----\n","hunter22x` + strings.Repeat("Ab1/", 14) + `\n","-----END PRIVATE KEY-----"]}`,
		`{"pin":{"password":22222222}}`,
		`{"` + token + `":true}`,
		`{"text":"a\n` + strings.Replace(token, "g", `\u0067`, 1) + `"}`,
	} {
		got := Redactor{}.JSON(value(t, text))
		if strings.Contains(got, "hunter22x") || strings.Contains(got, "2222") || strings.Contains(got, token[4:]) || !strings.Contains(got, MarkerStart) {
			t.Errorf("%s became %s", text, got)
		}
		if again := (Redactor{}).JSON(value(t, got)); again != got {
			t.Errorf("%s became %s the second time", got, again)
		}
	}
}

func TestOrdinaryListsSurvive(t *testing.T) {
	for text, want := range map[string]string{
		`{"required":["password","username"],"args":["git","commit","-m","fix the token cache"]}`: "",
		`{"selector":"#search","text":"reset password"}`:                                          "",
		`{"max_tokens":{"value":4096},"env":[{"name":"PORT","value":"8080"}]}`:                    "",
		`{"lines":[" a","+API_KEY=hunter22x","+b"]}`:                                              `{"lines":[" a","+API_KEY=[REDACTED:api-key]","+b"]}`,
		`{"cmd":["sshpass","-p","hunter22x","ssh","a b"]}`:                                        `{"cmd":["sshpass","-p","[REDACTED:secret]","ssh","a b"]}`,
	} {
		if got := (Redactor{}).JSON(value(t, text)); got != cmp.Or(want, text) {
			t.Errorf("%s became %s", text, got)
		}
	}
}

func TestUserPatterns(t *testing.T) {
	r, err := NewRedactor(`[A-Z]{4,}`, `customer=(?P<secret>\d+)`, `x*`)
	if err != nil {
		t.Fatal(err)
	}
	const want = "[REDACTED:custom] customer=[REDACTED:custom] ok"
	if got := r.Text("ACME customer=42 ok"); got != want || r.Text(got) != want {
		t.Errorf("Text = %q, then %q; want %q", got, r.Text(got), want)
	}
	if _, err := NewRedactor("a", "hunter22("); err == nil || err.Error() != "pattern 2: missing closing )" {
		t.Errorf("error = %v", err)
	}
}

func TestChangedIDsStayApart(t *testing.T) {
	r, _ := NewRedactor(`ACME-\d+`)
	long, seen := strings.Repeat("é", envelope.MaxID), map[string]bool{}
	for _, id := range []string{"ACME-1", "ACME-2", long, long + "a", long + "b", "\xff", "\xfe"} {
		e := envelope.HookEventEnvelope{SessionID: id}
		r.Envelope(&e)
		if seen[e.SessionID] || strings.Contains(e.SessionID, "ACME") || len(e.SessionID) > len(long) || (id == long) != (e.SessionID == id) {
			t.Errorf("%.20q became %.40q", id, e.SessionID)
		}
		seen[e.SessionID] = true
	}
}
