package health

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/adapters/history"
	"github.com/hookledger/hookledger/internal/textx"
)

// maxHistoryBytes is how much of one host's history is read through, newest first.
// It keeps doctor quick. Of the older files only the format is checked.
const maxHistoryBytes = 64 << 20

// History names each file of the hosts' history that import cannot read, and counts
// the records that it does not know. None of that is broken, since the hooks record without it.
func History(ctx context.Context, machine history.Machine) (findings []Finding, err error) {
	for _, agent := range machine.Agents() {
		findings = append(findings, checkHistory(ctx, machine, agent)...)
	}
	return findings, ctx.Err()
}

func checkHistory(ctx context.Context, machine history.Machine, agent string) (findings []Finding) {
	for _, path := range machine.Unsupported(agent) {
		findings = append(findings, Finding{
			Agent: agent, Check: "history", Code: "unreadable", Path: path, Detail: history.ErrUnsupported.Error(),
			Next: "nothing; import leaves out the sessions that are only there",
		})
	}
	var transcripts []*history.Transcript
	for _, path := range machine.Files(agent) {
		found, err := machine.OpenOwn(ctx, path, agent)
		if err != nil {
			findings = append(findings, unreadableHistory(agent, path, err))
		}
		transcripts = append(transcripts, found...)
	}
	slices.SortStableFunc(transcripts, func(a, b *history.Transcript) int { return b.Modified.Compare(a.Modified) })
	var (
		unknown history.UnknownKinds
		bytes   int64
	)
	for i, t := range transcripts {
		if bytes > maxHistoryBytes {
			detail := fmt.Sprintf("read the newest %d of %d transcripts; import --from-start reads them all", i, len(transcripts))
			findings = append(findings, Finding{Agent: agent, Check: "history", Code: OK, Detail: detail})
			break
		}
		bytes += t.Size
		err := readThrough(ctx, t, &unknown)
		if err != nil {
			findings = append(findings, unreadableHistory(agent, t.Name, err))
		}
	}
	if len(unknown) > 0 {
		findings = append(findings, unknownRecords(agent, unknown))
	}
	return findings
}

// readThrough counts a transcript's unknown records, and returns its first fault.
func readThrough(ctx context.Context, t *history.Transcript, unknown *history.UnknownKinds) (first error) {
	faults := 0
	for e, err := range t.Read(ctx, history.Position{}, unknown) {
		if err == nil {
			continue
		}
		faults++
		if e.Line > 0 {
			err = fmt.Errorf("line %d: %w", e.Line, err)
		}
		if first == nil {
			first = err
		}
	}
	if faults > 1 {
		return fmt.Errorf("%w; and %s", first, textx.Plural(faults-1, "more fault"))
	}
	return first
}

func unreadableHistory(agent, path string, err error) Finding {
	if inPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = inPath.Err // the finding names the file already
	}
	return Finding{
		Agent: agent, Check: "history", Code: "unreadable", Path: path, Detail: err.Error(),
		Next: "repair the file or move it away; if the agent still reads it, upgrade hookledger",
	}
}

func unknownRecords(agent string, unknown history.UnknownKinds) Finding {
	var kinds []string
	for _, kind := range unknown {
		kinds = append(kinds, fmt.Sprintf("%s (%d)", kind.Kind, kind.Records))
	}
	return Finding{
		Agent: agent, Check: "history", Code: "unknown-records", Path: unknown[0].Path,
		Detail: "import leaves out records of unknown kinds: " + strings.Join(kinds, ", "),
		Next:   "upgrade hookledger, which then reads these transcripts again",
	}
}
