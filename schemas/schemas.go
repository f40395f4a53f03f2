// Package schemas holds the published JSON Schema of the envelope, and checks
// envelopes against it.
//
// The validator makes decoding about nine times slower, so it is for tests and
// for other programs. Ours call [envelope.Decode], which this package's test
// shows to accept the same envelopes.
package schemas

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/hookledger/hookledger/envelope"
)

//go:embed envelope.v1.schema.json
var envelopeSchema string

// Envelope returns the JSON Schema (draft 2020-12) of a HookEventEnvelope.
func Envelope() string { return envelopeSchema }

var compiled = sync.OnceValue(func() *jsonschema.Schema {
	const url = "embedded:///envelope"
	c := jsonschema.NewCompiler()
	c.AssertFormat = true
	if err := c.AddResource(url, strings.NewReader(envelopeSchema)); err != nil {
		panic(err)
	}
	return c.MustCompile(url)
})

// Decode returns the envelope in line, if the schema accepts it. An error names
// the field at fault and never quotes its value, which may hold a secret.
func Decode(line []byte) (envelope.HookEventEnvelope, error) {
	// The typed check goes first: it bounds the depth, and says it more plainly.
	e, err := envelope.Decode(line)
	if err != nil {
		return e, err
	}
	return e, validate(line)
}

func validate(line []byte) error {
	d := json.NewDecoder(bytes.NewReader(line))
	d.UseNumber()
	var document any
	if err := d.Decode(&document); err != nil {
		return err
	}
	err := compiled().Validate(document)
	invalid, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return err
	}
	for len(invalid.Causes) > 0 {
		invalid = invalid.Causes[0]
	}
	field := strings.ReplaceAll(strings.TrimPrefix(invalid.InstanceLocation, "/"), "/", ".")
	keyword := invalid.KeywordLocation[strings.LastIndexByte(invalid.KeywordLocation, '/')+1:]
	return fmt.Errorf("%s breaks the schema's %q rule", cmp.Or(field, "the envelope"), keyword)
}
