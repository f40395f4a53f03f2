package health

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
	"github.com/hookledger/hookledger/taxonomy"
)

// A usage is what the files of a home hold, and how many bytes each part takes.
type usage struct {
	sessions, plainSessions int
	ledger, plain           int64 // plain is the part of the sessions that is not compressed
	derived, stream, other  int64
}

// checkSize says what the home holds and what takes the room: a row for all of it, and one for each part.
func (c *Checker) checkSize(ctx context.Context) ([]Finding, error) {
	if c.SkipSize {
		return nil, nil
	}
	u, err := measure(ctx, c.Dir)
	total := u.ledger + u.derived + u.stream + u.other
	if err != nil || total == 0 {
		return nil, err
	}
	findings := []Finding{{Check: "size", Code: OK, Bytes: total, Detail: textx.Size(total) + " in all"}}
	add := func(bytes int64, folder, what string) {
		if bytes > 0 {
			detail := textx.Size(bytes) + " " + what
			findings = append(findings, Finding{Check: "size", Code: OK, Bytes: bytes, Path: c.Path(folder), Detail: detail})
		}
	}
	add(u.ledger, "sessions", u.describeLedger())
	add(u.derived, "state", "of indexes, which are rebuilt if they are deleted")
	add(u.stream, "data/nats", "in serve's stream")
	return findings, nil
}

func (u *usage) describeLedger() string {
	if u.sessions == 0 {
		return "of events"
	}
	all := "of events in " + textx.Plural(u.sessions, "session")
	if u.plain == 0 {
		return all + ", all compressed"
	}
	return fmt.Sprintf("%s; %s in %d of them is not compressed", all, textx.Size(u.plain), u.plainSessions)
}

// measure passes over what it cannot read, which other checks report.
func measure(ctx context.Context, home string) (u usage, err error) {
	err = fs.WalkDir(os.DirFS(home), ".", func(name string, entry fs.DirEntry, walkErr error) error {
		if walkErr == nil {
			u.add(name, entry)
		}
		return ctx.Err()
	})
	return u, err
}

// add counts a file or folder, which is named from the home with slashes.
func (u *usage) add(name string, entry fs.DirEntry) {
	inLedger := strings.HasPrefix(name, "sessions/")
	// hookledger's own events, such as changes to memory, are in folders that no listing counts as sessions.
	inSession := inLedger && !strings.HasPrefix(name, "sessions/"+taxonomy.Product+"/")
	if entry.IsDir() {
		if inSession && strings.Count(name, "/") == 2 {
			u.sessions++
		}
		return
	}
	info, err := entry.Info()
	if err != nil {
		return // it has just gone
	}
	size := info.Size()
	switch {
	case inLedger:
		u.ledger += size
	case strings.HasPrefix(name, "state/"):
		u.derived += size
	case strings.HasPrefix(name, "data/nats/"):
		u.stream += size
	default:
		u.other += size
	}
	if inSession && path.Base(name) == store.LiveFile && size > 0 {
		u.plainSessions++
		u.plain += size
	}
}
