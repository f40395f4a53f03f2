package secrets

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/internal/testenv/property"
)

// fragments are the pieces that rules start at or stop on.
var fragments = []string{
	"password", "token", "API_KEY", "Authorization", "Cookie", "Bearer ", "Basic ", "value", "=", ":", ": ",
	" is ", " ", "\n", `\n`, `\`, `"`, `\"`, "'", "`", "://", "@", "/", "&", ";", ",", "(", ")", "{", "|", "<", ">",
	"<private>", "</private>", "<password>", "</", "curl -u ", "mysql -p", "--password ", "@tcp(", "$", "%", "-",
	".", "a", "hunter2", "1234", "é", "密", fullWidthColon, "\x1b[0m", "sk-", "eyJ", "Private-Lines: 1\n",
	" || ", " or ", "[", "]", "getenv(", "echo ", " --password-stdin", "<<<", "gh secret set ", " --body ", "sqlplus a/",
	"密码", "是", "パスワード", "は", "「", "」", "«", "»", "Ａ", "contraseña", " es ", " for ", "login ", "creds ", "admin", " / ", "PIN", "Hunter2x",
	" as the ", " to log in", "\u00a0", "**", "passphrase",
	"[REDACTED:token]", keyBegin, keyFinish, keyLine, githubToken, awsKeyID, strings.Repeat("é", maxLookahead/2), fake(maxLookahead - 1),
}

// A failer is a test, whether of package testing or of rapid.
type failer interface{ Fatalf(string, ...any) }

// checkInvariants holds Redact and RedactField to what they promise for any input.
func checkInvariants(t failer, s string) {
	for _, name := range []string{"text", "password", "token", "Authorization", "cookie"} {
		once := RedactField(name, s)
		if twice := RedactField(name, once); twice != once {
			t.Fatalf("%s: %q gives %q, then %q", name, s, once, twice)
		}
		if once == marker("text") && once != s {
			t.Fatalf("%s: %q does not settle", name, s)
		}
		if utf8.ValidString(s) && !utf8.ValidString(once) {
			t.Fatalf("%s: %q gives invalid UTF-8 %q", name, s, once)
		}
	}
}

func mixtures() *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(fragments), 0, 40), func(parts []string) string {
		return strings.Join(parts, "")
	})
}

func TestInvariants(t *testing.T) {
	property.Check(t, func(t *rapid.T) { checkInvariants(t, mixtures().Draw(t, "text")) })
}

func TestJSONStaysJSON(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		// An open private span takes the rest of the document with it.
		s := inJSON(t, strings.ReplaceAll(mixtures().Draw(t, "text"), privateOpen, ""))
		if got := Redact(s); !json.Valid([]byte(got)) || !strings.HasSuffix(got, `,"z":"end"}`+"\n") {
			t.Fatalf("\n%s gives\n%s", s, got)
		}
	})
}

func TestNoContextShieldsAToken(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		token := rapid.SampledFrom(tokens).Draw(t, "token").text
		s := mixtures().Draw(t, "before") + " " + token + " " + mixtures().Draw(t, "after")
		if got := Redact(s); strings.Contains(got, " "+token+" ") {
			t.Fatalf("Redact(%q) = %q", s, got)
		}
	})
}

// Each input makes some rule start again and again. A quadratic rule would take
// some 10^11 steps on it, so the test binary's timeout is the only clock.
func TestRepetitionStaysLinear(t *testing.T) {
	testenv.Slow(t)
	const size = 1 << 20
	for _, unit := range []string{
		"password=$", "password=a(", `password="`, `password=\"`, "token:", "password is ", "password: |\n",
		"password: | #", "Authorization: Key a=b${, ", "://a:", "://", "a@tcp(", "a:1@", "@", "A<private>,", "<private>", "<password>", "<password ",
		"sk-a-", "eyJa-", "glc_/", "1:A", "-p ", "curl -u ", "--token ", "Bearer a", "Basic a", "Cookie:a=$", `\`, "-",
		"Authorization: Bearer $", `"token":"`, "('token',", "\x1b[", " ", "Private-Lines:", keyBegin, keyFinish + "\n",
		`password=["`, `token||"`, "password=env(", "echo $a|--password-stdin ", "sqlplus -a ",
		"密码", "密码是「", "login ", "creds: a:", "password for ", "admin / ", "a@b / ", "password (", "password:\n", "ñ", "user/password ",
		"hooks.slack.com/services/", "Authorization:Key a=", "eyJaaaaaaaaaaaaaaaa/",
	} {
		s := strings.Repeat(unit, size/len(unit)) + " " + githubToken
		if got := Redact(s); strings.Contains(got, githubToken) || got == marker("text") {
			t.Errorf("after many %q, the text ends in %q", unit, got[max(0, len(got)-60):])
		}
	}
}

func FuzzRedact(f *testing.F) {
	for _, rows := range redacted {
		for _, row := range rows {
			f.Add(input(row))
		}
	}
	for _, s := range kept {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) { checkInvariants(t, s) })
}
