package importer

import (
	"bytes"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/textio"
)

// wholeTables are taken whole or not at all: with half of each, one server would get another's key.
var wholeTables = []string{"model", "serve"}

// farReaching are the tables that a cautious move leaves out.
var farReaching = []string{"model", "retention", "sinks", "trust"}

const needsConsent = "it could send or erase what this home has recorded; to take it, run this again with --mine"

// mergeConfig returns our config with the settings added that only theirs has,
// and the files that their settings in it name.
func (m *Move) mergeConfig(ours, theirs []byte) (merged []byte, files []string, err error) {
	other, err := parseDocument(textio.Decode(theirs))
	if err != nil {
		return nil, nil, err
	}
	heldBack := m.Cautious && slices.ContainsFunc(farReaching, func(name string) bool { return other.tree[name] != nil })
	if len(bytes.TrimSpace(ours)) == 0 && !heldBack {
		m.Taken = append(m.Taken, "config.toml")
		return theirs, namedFiles("", other.tree), nil
	}
	own, err := parseDocument(textio.Decode(ours))
	if err != nil {
		return nil, nil, err
	}
	mg := merger{Move: m, document: own}
	mg.mergeTable(nil, other.tree)
	err = mg.mergeSinks(other)
	if mg.text == own.text {
		return ours, mg.files, err // in the encoding that it has
	}
	return []byte(mg.text), mg.files, err
}

// A merger adds settings to a config, one at a time.
type merger struct {
	*Move
	document
	files []string
}

func (mg *merger) mergeTable(path []string, theirs table) {
	for _, name := range slices.Sorted(maps.Keys(theirs)) {
		key := append(slices.Clone(path), name)
		label := strings.Join(key, ".")
		value, ours := theirs[name], mg.at(key)
		inner, isTable := value.(table)
		switch {
		case label == "sinks":
		case reflect.DeepEqual(value, ours):
			mg.files = append(mg.files, namedFiles(name, value)...)
		case mg.Cautious && slices.Contains(farReaching, label):
			mg.leave(label, needsConsent)
		case ours == nil:
			mg.take(label, value, mg.with(key, value))
		case isTable && !slices.Contains(wholeTables, label):
			mg.mergeTable(key, inner)
		default:
			mg.leave(label, "this home has another value for it")
		}
	}
}

// mergeSinks adds the sinks that we have under neither their name nor their URL.
func (mg *merger) mergeSinks(other document) error {
	theirs, err := mg.To.Parse(other.text)
	if err != nil {
		return err
	}
	ours, err := mg.To.Parse(mg.text)
	if err != nil {
		return err
	}
	missing := missingSinks(theirs.Sinks, ours.Sinks)
	values, _ := other.tree["sinks"].([]any)
	ownValues, _ := mg.tree["sinks"].([]any)
	for i, value := range values {
		label := theirs.Sinks[i].Label()
		isMissing := slices.ContainsFunc(missing, func(s config.Sink) bool { return s.Label() == label })
		switch {
		case isMissing && mg.Cautious:
			mg.leave("the sink "+label, needsConsent)
		case isMissing:
			mg.take("the sink "+label, value, mg.withItem("sinks", value))
		case slices.ContainsFunc(ownValues, func(own any) bool { return reflect.DeepEqual(own, value) }):
			mg.files = append(mg.files, namedFiles("", value)...)
		default:
			mg.leave("the sink "+label, "this home has another value for it")
		}
	}
	return nil
}

func missingSinks(theirs, ours []config.Sink) []config.Sink {
	return slices.DeleteFunc(slices.Clone(theirs), func(sink config.Sink) bool {
		return slices.ContainsFunc(ours, func(own config.Sink) bool {
			return own.Label() == sink.Label() || own.URL.String() == sink.URL.String()
		})
	})
}

// take keeps an edit, if it could be made and leaves a config that works.
func (mg *merger) take(label string, value any, edited *document) {
	if edited == nil {
		mg.leave(label, "it cannot be added to config.toml as that is written; add it yourself")
		return
	}
	_, err := mg.To.Parse(edited.text)
	if err != nil {
		mg.leave(label, err.Error())
		return
	}
	mg.document = *edited
	mg.Taken = append(mg.Taken, label)
	mg.files = append(mg.files, namedFiles(label, value)...)
}
