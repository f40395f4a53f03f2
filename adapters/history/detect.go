package history

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/transcript"
	"github.com/hookledger/hookledger/internal/rawjson"
	"github.com/hookledger/hookledger/normalize"
)

// ahpAdapter stands among the hosts for the Agent Host Protocol, which any of them may speak.
var ahpAdapter = &adapters.Adapter{Name: AHP, History: &adapters.History{Recognize: isAHP, NewParser: newAHP}}

// detectRecords is how many records are tried before an input counts as unknown.
const detectRecords = 512

// detect returns the host that wrote an input, by the first record that only
// its format can hold. The agent may be empty.
func (m Machine) detect(in io.Reader, name, agent string) (*adapters.Adapter, error) {
	hosts := append(adapters.Registry{ahpAdapter}, m.hosts()...)
	var writers adapters.Registry
	tried := 0
	for record := range decodeAll(in) {
		v := record.value // a bad one says nothing
		if len(writers) == 0 {
			writers = writersOf(v, hosts)
		}
		if named := writers.Get(agent); named != nil {
			return named, nil
		}
		writers = narrow(writers, name, v)
		tried++
		if len(writers) == 1 || isOwnRecord(v) || tried == detectRecords {
			break
		}
	}
	if len(writers) == 0 {
		return nil, ErrFormat
	}
	return writers[0], nil
}

// whyUnreadable says why a path in a host's history is in no known format. It returns
// nil for an empty file, and for a log whose first record is still being written.
func whyUnreadable(path, agent string) error {
	f, _, err := transcript.OpenRegular(path)
	if err != nil {
		_, listErr := os.ReadDir(path)
		if errors.Is(listErr, os.ErrPermission) {
			return listErr
		}
		return err
	}
	defer f.Close()
	if _, isDatabase := asDatabase(f, nil); isDatabase {
		return fmt.Errorf("a database without the tables that %s is known to write", agent)
	}
	isLog := filepath.Ext(path) == ".jsonl"
	for record, err := range decodeAll(f) {
		switch {
		case filepath.Ext(path) == ".db", filepath.Ext(path) == ".sqlite":
			return errors.New("not a SQLite database")
		case err == nil:
			return fmt.Errorf("JSON, but in no format that %s is known to write", agent)
		case !isLog || !record.unfinished(err):
			return fmt.Errorf("not JSON records: %w", transcript.RecordError(err))
		}
	}
	return nil
}

// unfinished reports whether an error only means that the host is still writing the record.
func (r record) unfinished(err error) bool { return r.Last && errors.Is(err, rawjson.ErrCutOff) }

// writersOf returns the first host that recognizes a record, and after it those
// that share its format.
func writersOf(v normalize.Value, hosts adapters.Registry) (writers adapters.Registry) {
	for _, host := range hosts {
		h := host.History.Format()
		mayShare := len(writers) == 0 || h.Claims != nil || writers[0].History.Format().Claims != nil
		eligible := h.Recognize != nil && mayShare
		if eligible && h.Recognize(v) {
			writers = append(writers, host)
		}
	}
	return writers
}

// narrow asks the hosts that share a format whether a record shows the input to be theirs.
func narrow(writers adapters.Registry, name string, v normalize.Value) (left adapters.Registry) {
	for _, host := range writers {
		var mine, sure bool
		if claims := host.History.Format().Claims; claims != nil && len(writers) > 1 {
			mine, sure = claims(name, v)
		}
		if mine {
			return adapters.Registry{host}
		}
		if !sure {
			left = append(left, host)
		}
	}
	return left
}

// isOwnRecord reports whether a record is an envelope or a hook's firing, which no transcript holds.
func isOwnRecord(v normalize.Value) bool {
	isFiring := v.Has("event") && v.Has("payload") && !v.Has("payload.jsonrpc")
	return isFiring || v.Has("idempotency_key")
}
