package secrets

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestRedact(t *testing.T) {
	for group, rows := range redacted {
		t.Run(group, func(t *testing.T) {
			for _, row := range rows {
				if got, want := Redact(input(row)), output(row); got != want {
					t.Errorf("Redact(%q)\n got %q\nwant %q", input(row), got, want)
				}
			}
		})
	}
}

func TestTokensInAnySurroundings(t *testing.T) {
	around := [][2]string{
		{"", ""}, {"use ", ". Then"}, {`"`, `"`}, {"(", ")"}, {"x=", "&y"}, {"\x1b[31m", "\x1b[0m"},
		{`\u001b[1;31m`, `\u001b[0m`}, {`line\n`, `\n`}, {"密钥是", "。"}, {"a%3D", "%26"}, {"/a/", "/b"},
	}
	for _, token := range tokens {
		for _, a := range around {
			in, want := a[0]+token.text+a[1], a[0]+marker(token.kind)+a[1]
			if got := Redact(in); got != want {
				t.Errorf("Redact(%q) = %q, want %q", in, got, want)
			}
		}
	}
}

func TestEveryShapeIsReachable(t *testing.T) {
	for first, row := range tokenFormats {
		for _, sh := range row {
			body := strings.Repeat("1234567890", 8)[:sh.shortest]
			if got := Redact(sh.prefix + body); got != marker(sh.kind) || int(sh.prefix[0]) != first {
				t.Errorf("prefix %q under %q gives %q, want kind %s", sh.prefix, rune(first), got, sh.kind)
			}
		}
	}
}

func TestOrdinaryTextIsKeptWithoutAllocating(t *testing.T) {
	for _, s := range kept {
		if got := Redact(s); got != s {
			t.Errorf("Redact(%q) = %q", s, got)
		} else if n := testing.AllocsPerRun(5, func() { Redact(s) }); n != 0 {
			t.Errorf("Redact(%q) allocates %v times", s, n)
		}
	}
}

func TestJSONValues(t *testing.T) {
	for in, want := range map[string]string{
		`{"password": 123456, "n": 1}`:   `{"password": "[REDACTED:password]", "n": 1}`,
		"{\"password\":\n  \"hunter2\"}": "{\"password\":\n  \"[REDACTED:password]\"}",
	} {
		if got := Redact(in); got != want {
			t.Errorf("Redact(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestRowsInsideJSON(t *testing.T) {
	for group, rows := range redacted {
		if group == "private spans" {
			continue // an open span takes the rest of the document with it
		}
		for _, row := range rows {
			if got, want := Redact(inJSON(t, input(row))), inJSON(t, output(row)); got != want {
				t.Errorf("\n got %s\nwant %s", got, want)
			}
		}
	}
}

func inJSON(t failer, s string) string {
	var out strings.Builder
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(map[string]string{"a": s, "z": "end"}); err != nil {
		t.Fatalf("encode: %v", err)
	}
	return out.String()
}

func TestUnsettledTextIsWithheld(t *testing.T) {
	if got, want := redactUntilStable("a "+githubToken, 1), "[REDACTED:text]"; got != want {
		t.Errorf("settle = %q, want %q", got, want)
	}
}

func TestRedactField(t *testing.T) {
	for _, tc := range []struct{ name, value, want string }{
		{"apiKey", "mock", "[REDACTED:api-key]"},
		{"x-api-key", githubToken, "[REDACTED:github-token]"},
		{"password", "correct horse", "[REDACTED:password]"},
		{"password", "1234", "[REDACTED:password]"},
		{"client_secret", "abc", "[REDACTED:secret]"},
		{"Authorization", "Bearer abc", "[REDACTED:authorization]"},
		{"cookie", "a=1; b=2", "[REDACTED:cookie]"},
		{"access_token", "abc", "[REDACTED:token]"},
		{"token", "abcdefgh", "[REDACTED:token]"},
		{"secret", "a\n" + keyBegin + "\n" + keyLine, "[REDACTED:secret]"},
		{"private_key", keyBegin + "\n" + keyLine + "\n" + keyFinish, "[REDACTED:private-key]"},
		{"command", "echo " + githubToken, "echo [REDACTED:github-token]"},
		{"password", "[REDACTED:jwt]", "[REDACTED:jwt]"},
	} {
		if got := RedactField(tc.name, tc.value); got != tc.want {
			t.Errorf("RedactField(%q, %q) = %q, want %q", tc.name, tc.value, got, tc.want)
		}
	}
	for _, tc := range [][2]string{
		{"sessionKey", "agent:main:" + fakeHex(32)}, {"idempotencyKey", fakeHex(32)}, {"key", fake(32)},
		{"max_tokens", "4096"}, {"input_tokens", "123456789012"}, {"contextTokenBudget", "200000"},
		{"totalTokensVersion", "1"}, {"author", "ann1234"}, {"pwd", "/home/x1"}, {"pwd", `C:\Users\x1`},
		{"password", ""}, {"apiKey", "${KEY}"}, {"Authorization", "Bearer $TOKEN"}, {"token", "42"},
		{"auth", "api-key"}, {"password", "The password of the user"},
	} {
		if got := RedactField(tc[0], tc[1]); got != tc[1] {
			t.Errorf("RedactField(%q, %q) = %q", tc[0], tc[1], got)
		}
	}
}

func TestNamesAndFlags(t *testing.T) {
	for _, tc := range []struct {
		is    func(string) bool
		want  bool
		texts string
	}{
		{IsSecretName, true, "apiKey APIKey api_key X-Api-Key PGPASSWORD client_secret token accessToken Cookie DB_PASS password2"},
		{IsSecretName, false, "key sessionKey publicKey max_tokens tokenizer author PASSWORD_FILE hasPassword bypass nextPageToken"},
		{IsSecretFlag, true, "--password --token --api-key -password --client-secret"},
		{IsSecretFlag, false, "password -p -- --token=x --no-password --password-stdin --max-tokens --key"},
	} {
		for text := range strings.FieldsSeq(tc.texts) {
			if got := tc.is(text); got != tc.want {
				t.Errorf("%q: got %v, want %v", text, got, tc.want)
			}
		}
	}
}

func BenchmarkRedact(b *testing.B) {
	for _, bc := range []struct{ name, text string }{
		{"prose", "The scanner reads each word once, and offers it to the rules that could start there.\n"},
		{"code", "\tif err := json.Unmarshal(data, &payload); err != nil {\n\t\treturn fmt.Errorf(\"decode: %w\", err)\n\t}\n"},
		{"json", `{"session_id":"0b7e3c1a-52f4-4d6e-9a10-7c2d5e8f1b34","tool_name":"Bash","input_tokens":12}` + "\n"},
		{"base64", keyLine},
		{"secrets", "export GITHUB_TOKEN=" + githubToken + "\n"},
	} {
		b.Run(bc.name, func(b *testing.B) {
			text := strings.Repeat(bc.text, 1<<20/len(bc.text))
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				Redact(text)
			}
		})
	}
}
