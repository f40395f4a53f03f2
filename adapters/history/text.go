package history

import (
	"bytes"
	"context"
	"io"
	"os"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/transcript"
	"github.com/hookledger/hookledger/internal/textio"
)

// textHost returns the host whose plain text a file holds.
func (m Machine) textHost(f *os.File) (*adapters.Adapter, error) {
	const headBytes = 256
	head, _ := io.ReadAll(io.LimitReader(textio.NewReader(readerAt(f, 0)), headBytes)) // a fault leaves it short
	for _, host := range m.hosts() {
		if text := host.History.Format().Text; text != nil && text.Recognize(string(head)) {
			return host, nil
		}
	}
	return nil, ErrFormat
}

// parseText reads a transcript in plain text, always from its start.
func parseText(ctx context.Context, r *adapters.Reading, h *adapters.History) error {
	f, _, err := transcript.OpenRegular(r.Path)
	if err != nil {
		return err
	}
	defer f.Close()
	text, err := io.ReadAll(textio.NewReader(f))
	if err != nil {
		return err
	}
	return parse(ctx, r, h.NewParser(r), bytes.NewReader(h.Text.Records(string(text))))
}
