package hook_test

import (
	"compress/gzip"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

func utf16Of(order binary.AppendByteOrder, s string) string {
	var b []byte
	for _, unit := range utf16.Encode([]rune(s)) {
		b = order.AppendUint16(b, unit)
	}
	return string(b)
}

func TestEveryEncodingGivesTheSameEvent(t *testing.T) {
	m, plain := testenv.New(t), prompt("s", "héllo\n😀")
	for _, payload := range []string{
		plain, "\ufeff" + plain, "\ufeff\ufeff" + plain + "\r\n",
		utf16Of(binary.LittleEndian, "\ufeff"+plain+"\r\n"), utf16Of(binary.BigEndian, "\ufeff"+plain), utf16Of(binary.LittleEndian, plain),
		"{\r\n  \"prompt\": \"h\\u00e9llo\\n\\ud83d\\ude00\",\r\n  \"session_id\": \"s\"\r\n}\r\n",
		"{\"session_id\":\"s\",\"prompt\":\"héllo\n😀\"}",
	} {
		m.Hook(payload, "claude", "UserPromptSubmit")
	}
	if e := only(m); e.Data.Prompt != "héllo\n😀" {
		t.Errorf("prompt = %q", e.Data.Prompt)
	}
}

func TestBrokenStringsAreMended(t *testing.T) {
	m := testenv.New(t)
	m.Hook("{\"session_id\":\"s\",\"prompt\":\"a\xff\xfeb \\ud83d \x00\x1b[31m\"}", "claude", "UserPromptSubmit")
	if e := only(m); e.Data.Prompt != "a\ufffd\ufffdb \ufffd \x00\x1b[31m" {
		t.Errorf("prompt = %q", e.Data.Prompt)
	}
	if out := m.Run("events") + m.Run("events", "--json"); strings.ContainsAny(out, "\x00\x1b") {
		t.Errorf("a control character reaches the terminal: %q", out)
	}
}

func TestALargePayloadGoesWholeIntoABlob(t *testing.T) {
	testenv.Slow(t)
	m := testenv.New(t)
	text := strings.Repeat("日本語😀", 8<<20/13) + " DB_PASSWORD=hunter22x"
	m.Hook(prompt("s", text), "claude", "UserPromptSubmit")
	e := only(m)
	if line := m.Run("events", "--json"); len(line) > envelope.MaxLine || e.Raw != nil ||
		!strings.Contains(e.Data.Prompt, "…[clipped ") || strings.ContainsRune(e.Data.Prompt, '\ufffd') {
		t.Errorf("the line has %d bytes, and the prompt ends %q", len(line), e.Data.Prompt[len(e.Data.Prompt)-60:])
	}
	f, err := os.Open(filepath.Join(m.Home, "sessions", "claude", "s", "blobs", e.Blob.SHA256+".json.gz"))
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	z, err := gzip.NewReader(f)
	if err != nil {
		t.Fatal(err)
	}
	blob, _ := io.ReadAll(z)
	if want := prompt("s", strings.Replace(text, "hunter22x", "[REDACTED:password]", 1)); string(blob) != want ||
		e.Blob.Bytes != int64(len(want)) || e.Blob.SHA256 != fmt.Sprintf("%x", sha256.Sum256(blob)) {
		t.Errorf("the blob has %d bytes, want %d; the event says %+v", len(blob), len(want), e.Blob)
	}

	other := testenv.New(t)
	other.Run("import", m.Home)
	if len(testenv.FilesWith(t, other.Home, text[:1<<20])) != 1 {
		t.Error("the blob did not come along with an import")
	}
}

func TestUnreadableInputIsAnErrorEvent(t *testing.T) {
	testenv.Slow(t)
	nested := func(depth int) string {
		return `{"a":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + `}`
	}
	for _, c := range []struct{ payload, message, input string }{
		{"", "the payload is empty", ""},
		{`{"prompt":"API_KEY=hunter22x and`, "unexpected end of JSON input", `{"prompt":"API_KEY=[REDACTED:`},
		{`["hello"]`, "the payload is not a JSON object", `["hello"]`},
		{"\xff\x00junk", "invalid JSON at byte 1", "\ufffd\x00junk"},
		{nested(normalize.MaxDepth + 1), "the payload is nested deeper than 512 levels", `{"a":[[`},
		{prompt("s", "") + strings.Repeat(" ", normalize.MaxPayload+1<<20), "the payload is larger than 64 MiB", `{"session_id"`},
	} {
		m := testenv.New(t)
		reply := m.Hook(c.payload, "claude", "PreToolUse")
		e := only(m)
		if got := e.Data.Error; reply != "" || e.Kind != taxonomy.Error || e.NativeEvent != "PreToolUse" || got.Message != c.message || !strings.HasPrefix(got.Input, c.input) {
			t.Errorf("%.30q: reply %q, %s %q, input %.40q", c.payload, reply, e.Kind, got.Message, got.Input)
		}
		wantLogged(m, c.message)
	}
}

func TestOddSessionIDsStayApartAndInside(t *testing.T) {
	testenv.Slow(t)
	m, long := testenv.New(t), strings.Repeat("é", 1000)
	ids := []string{"../../x", "..", ".", "a/b", "a_b", `a\b`, "A_B", "CON", "con", "nul.txt", "x ", "x", "-rf", "a\x00b", "a\nb", long, long[:1998] + "e"}
	for _, id := range ids {
		m.Hook(prompt(id, "hello"), "claude", "UserPromptSubmit")
	}
	for _, id := range ids {
		if strings.Contains(id, "\x00") {
			continue // no argument can hold it
		}
		if got := only(m, "--session="+id).SessionID; got != id {
			t.Errorf("session %q is recorded as %q", id, got)
		}
	}
	folders := map[string]bool{}
	err := filepath.WalkDir(m.UserHome, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == m.UserHome {
			return err
		}
		info, _ := entry.Info()
		if !strings.HasPrefix(path, m.Home) || runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s, with mode %v, is outside the home or not private", path, info.Mode())
		}
		if name := entry.Name(); filepath.Dir(path) == filepath.Join(m.Home, "sessions", "claude") {
			folders[name] = true
			if name == "con" || len(name) > 100 || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_-~") != "" {
				t.Errorf("%q is not a safe folder name", name)
			}
		}
		return nil
	})
	if err != nil || len(folders) != len(ids) {
		t.Errorf("%d folders for %d sessions; %v", len(folders), len(ids), err)
	}
}

func TestMistakesInTheWiringLoseNothing(t *testing.T) {
	for _, args := range [][]string{{}, {"--bogus", "claude", "UserPromptSubmit", "extra"}, {"cluade", "UserPromptSubmit"}, {"CLAUDE", "userpromptsubmit"}} {
		m := testenv.New(t)
		cmd := m.Command("hookledger", append([]string{"hook"}, args...)...)
		cmd.Stdin = strings.NewReader(`{"hook_event_name":"UserPromptSubmit","message":"hello"}`)
		if out := m.Wait(cmd); out != (testenv.Output{}) {
			t.Errorf("%v: %+v", args, out)
		}
		if e := only(m); e.Agent != "claude" || e.Data.Prompt != "hello" || e.SessionID != envelope.UnknownSession {
			t.Errorf("%v recorded %s %s %q", args, e.Agent, e.Kind, e.Data.Prompt)
		}
	}
}
