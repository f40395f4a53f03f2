package bench

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/importer"
	"github.com/hookledger/hookledger/internal/rawjson"
	"github.com/hookledger/hookledger/internal/testenv"
)

var importMB = flag.Int("import-mb", 1000, "megabytes of transcripts for BenchmarkImport")

// BenchmarkImport imports generated transcripts into an empty home, beside
// `jq -c .` reading the same files.
func BenchmarkImport(b *testing.B) {
	if _, err := exec.LookPath("jq"); err != nil {
		b.Skip("the baseline needs jq")
	}
	for _, shape := range []struct {
		name  string
		write func(b *testing.B, dir string, bytes int) (prompts int)
	}{
		{"captures", copyCaptures},
		{"coding", func(b *testing.B, dir string, bytes int) int { return writeCoding(b, dir, bytes, 2<<20) }},
		{"one-session", func(b *testing.B, dir string, bytes int) int { return writeCoding(b, dir, bytes, bytes) }},
	} {
		b.Run(shape.name, func(b *testing.B) {
			m, dir := testenv.New(b), b.TempDir()
			prompts := shape.write(b, dir, *importMB*1e6)
			fsx.SyncAll(dir) // or the import's first sync would wait for these too
			baseline := Time(b, exec.Command("sh", "-c", `cat "$0"/* | jq -c .`, dir))
			var stdout strings.Builder
			cmd := m.Command("hookledger", "import", "--json", dir)
			cmd.Stdout = &stdout
			Report(b, Peak(b, cmd), baseline)
			var counts importer.Counts
			if err := json.Unmarshal([]byte(stdout.String()), &counts); err != nil || counts.Stored < 4*prompts || counts.Duplicates > 0 {
				b.Fatalf("%d prompts gave %s (%v)", prompts, &stdout, err)
			}
			b.ReportMetric(float64(counts.Stored), "events")
			b.ReportMetric(Time(b, m.Command("hookledger", "import", dir)).Wall.Seconds()*1000, "again-ms")
		})
	}
}

// copyCaptures writes the real transcripts again and again, each time with other ids.
func copyCaptures(b *testing.B, dir string, bytes int) (prompts int) {
	uuidStart := regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}-)`)
	var templates []string
	for _, host := range []string{"claude", "codex", "gemini", "copilot", "pi"} {
		text, err := os.ReadFile(testenv.CapturePath(host, "transcript.jsonl"))
		if err != nil {
			b.Fatal(err)
		}
		template := uuidStart.ReplaceAllString(string(text), "\x00$1")
		// A transcript with another's response ids would be taken for its fork.
		templates = append(templates, strings.ReplaceAll(template, "msg_mock", "msg_\x00"))
	}
	for n := 0; bytes > 0; n++ {
		text := strings.ReplaceAll(templates[n%len(templates)], "\x00", fmt.Sprintf("%08x", n))
		if err := os.WriteFile(filepath.Join(dir, strconv.Itoa(n)+".jsonl"), []byte(text), 0o600); err != nil {
			b.Fatal(err)
		}
		bytes, prompts = bytes-len(text), prompts+3
	}
	return prompts
}

// writeCoding writes Claude Code sessions with no boilerplate, in which tools
// read, write and print this module's source. Nearly all of it must be redacted and stored.
func writeCoding(b *testing.B, dir string, bytes, perSession int) (prompts int) {
	w := codingWriter{source: moduleSource(b), random: rand.New(rand.NewPCG(1, 2))}
	for ; w.written < bytes; w.session++ {
		f, err := os.Create(filepath.Join(dir, strconv.Itoa(w.session)+".jsonl"))
		if err != nil {
			b.Fatal(err)
		}
		w.out = bufio.NewWriter(f)
		for end := w.written + perSession; w.written < end; prompts++ {
			w.turn(prompts)
		}
		if w.out.Flush() != nil || f.Close() != nil {
			b.Fatal("cannot write", f.Name())
		}
	}
	return prompts
}

func moduleSource(b *testing.B) string {
	var source strings.Builder
	err := filepath.WalkDir(testenv.Root(), func(path string, _ fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") {
			var text []byte
			text, err = os.ReadFile(path)
			source.Write(text)
		}
		return err
	})
	if err != nil {
		b.Fatal(err)
	}
	return source.String()
}

type codingWriter struct {
	out                     *bufio.Writer
	source                  string
	random                  *rand.Rand
	session, lines, written int
}

// text returns a JSON string of up to so many bytes of source.
func (w *codingWriter) text(limit int) []byte {
	start := w.random.IntN(len(w.source) - limit)
	return rawjson.AppendQuote(nil, w.source[start:start+1+w.random.IntN(limit)])
}

func (w *codingWriter) line(kind string, turn int, format string, args ...any) {
	w.lines++
	n, _ := fmt.Fprintf(w.out, `{"parentUuid":"%036d","isSidechain":false,"promptId":"%036d","type":%q,%s,"uuid":"%036d",`+
		`"timestamp":%d,"userType":"external","cwd":"/home/dev/project","sessionId":"%036d","version":"2.1.358","gitBranch":"main"}`+"\n",
		w.lines-1, turn, kind, fmt.Sprintf(format, args...), w.lines, 1_790_000_000+w.lines, w.session)
	w.written += n
}

func (w *codingWriter) turn(turn int) {
	assistant := func(stop, format string, args ...any) {
		w.line("assistant", turn, `"message":{"id":"msg_%d","role":"assistant","model":"claude-sonnet-5-6","content":[%s],"stop_reason":%q,`+
			`"usage":{"input_tokens":12,"cache_creation_input_tokens":900,"cache_read_input_tokens":48000,"output_tokens":300}}`,
			w.lines, fmt.Sprintf(format, args...), stop)
	}
	result := func(id int, text []byte, detail string) {
		w.line("user", turn, `"message":{"role":"user","content":[{"type":"tool_result","tool_use_id":"toolu_%d","content":%s}]},"toolUseResult":%s`, id, text, detail)
	}
	w.line("user", turn, `"message":{"role":"user","content":%s}`, w.text(400))
	for range 3 {
		id, output := w.lines, w.text(3000)
		assistant("tool_use", `{"type":"tool_use","id":"toolu_%d","name":"Bash","input":{"command":"go test ./..."}}`, id)
		result(id, output, fmt.Sprintf(`{"stdout":%s,"stderr":"","interrupted":false}`, output))
		id, output = w.lines, w.text(12000)
		assistant("tool_use", `{"type":"tool_use","id":"toolu_%d","name":"Read","input":{"file_path":"/home/dev/project/main.go"}}`, id)
		result(id, output, fmt.Sprintf(`{"type":"text","file":{"filePath":"/home/dev/project/main.go","content":%s}}`, output))
		id = w.lines
		assistant("tool_use", `{"type":"tool_use","id":"toolu_%d","name":"Edit","input":{"file_path":"/home/dev/project/main.go","old_string":%s,"new_string":%s}}`, id, w.text(600), w.text(900))
		result(id, []byte(`"The file has been updated."`), `{"filePath":"/home/dev/project/main.go"}`)
	}
	assistant("end_turn", `{"type":"text","text":%s}`, w.text(1500))
}
