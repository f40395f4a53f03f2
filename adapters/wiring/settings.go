package wiring

import (
	"fmt"

	"github.com/aymanbagabas/go-udiff"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/wiring/internal/edit"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/textio"
)

// A SettingsPlan is an edit of hookledger's own config, which is made with the
// same care as that of a host's file.
type SettingsPlan struct {
	// Text is the config as it is to be, and Diff is empty if it is so already.
	Text, Diff string

	file file
}

// PlanSettings works out an edit of a TOML file, which need not exist. Every
// other byte stays, and so does its encoding.
func PlanSettings(path string, change func(adapters.Document)) (*SettingsPlan, error) {
	before, err := read(path)
	if err != nil {
		return nil, err
	}
	text := textio.Decode([]byte(before.text))
	doc, err := edit.Parse(path, adapters.TOML, text)
	if err != nil {
		return nil, unchanged(err)
	}
	change(doc)
	if err := doc.Err(); err != nil {
		return nil, unchanged(err)
	}
	after := content{text: textio.EncodeLike(before.text, doc.Text()), exists: true}
	return &SettingsPlan{
		Text: doc.Text(), Diff: udiff.Unified(path, path, text, doc.Text()),
		file: file{path: path, before: before, after: after},
	}, nil
}

// Apply writes the file, unless it has changed since the plan was made.
func (p *SettingsPlan) Apply() error {
	if err := p.file.holds(p.file.before); err != nil {
		return fmt.Errorf("%w; try again", err)
	}
	return write(p.file.path, p.file.after, fsx.FileMode)
}
