// Package api lists what scripts may rely on. See README.md.
package api

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/mcp"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/schemas"
	"github.com/hookledger/hookledger/veto"
)

// A schema is the part of a JSON Schema that says which fields there are.
type schema struct {
	Type       string
	Const      any
	Ref        string `json:"$ref"`
	Required   []string
	Items      *schema
	Properties map[string]*schema
	Defs       map[string]*schema `json:"$defs"`
}

// facts words the fields below path. Whether one is required is on its line,
// since a change either way breaks somebody.
func (s *schema) facts(path, required string, defs map[string]*schema) (facts []string) {
	if s.Ref != "" {
		s = defs[strings.TrimPrefix(s.Ref, "#/$defs/")]
	}
	if s.Const != nil {
		return []string{fmt.Sprint(path, " = ", s.Const, required)}
	}
	if path != "" {
		facts = append(facts, path+" "+cmp.Or(s.Type, "any")+required)
	}
	if s.Items != nil {
		facts = append(facts, s.Items.facts(path+"[]", "", defs)...)
	}
	for name, field := range s.Properties {
		required = ""
		if slices.Contains(s.Required, name) {
			required = ", required"
		}
		facts = append(facts, field.facts(strings.TrimPrefix(path+"."+name, "."), required, defs)...)
	}
	return facts
}

func schemaFacts(t *testing.T, text []byte) []string {
	var s schema
	if err := json.Unmarshal(text, &s); err != nil {
		t.Fatal(err)
	}
	return s.facts("", "", s.Defs)
}

func TestAPIOfTheEnvelope(t *testing.T) {
	testenv.Promise(t, "envelope.txt", schemaFacts(t, []byte(schemas.Envelope())))
}

func TestAPIOfTheConfig(t *testing.T) {
	testenv.Promise(t, "config.txt", slices.Concat(
		testenv.Facts("config.toml: ", testenv.Fields(config.Config{}, "toml")),
		testenv.Facts(".hookledger.toml: ", testenv.Fields(config.Repo{}, "toml"))))
}

func TestAPIOfTheVeto(t *testing.T) {
	offered := []string{veto.SelfPermit, veto.Unreadable}
	var policy veto.Policy
	for _, set := range veto.RuleSets() {
		policy.Sets = append(policy.Sets, set.Name)
	}
	for _, rule := range policy.Rules() {
		offered = append(offered, rule.Name+", in "+string(rule.Group))
	}
	testenv.Promise(t, "veto.txt", offered)
}

// Installed wiring names the agents and their events.
func TestAPIOfTheHosts(t *testing.T) {
	var offered []string
	for _, a := range builtin.Adapters() {
		for _, e := range a.Events {
			for _, name := range append([]string{e.Name}, e.Aliases...) {
				offered = append(offered, a.Name+" "+name)
			}
		}
	}
	testenv.Promise(t, "hosts.txt", offered)
}

func TestAPIOfMCP(t *testing.T) {
	ours, theirs := net.Pipe()
	go func() { _ = mcp.Serve(t.Context(), theirs, theirs, "", nil) }() // the client notices a failure
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &sdk.IOTransport{Reader: ours, Writer: ours}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	var offered []string
	for tool, err := range session.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		input, err := json.Marshal(tool.InputSchema)
		if err != nil {
			t.Fatal(err)
		}
		for _, fact := range schemaFacts(t, input) {
			offered = append(offered, tool.Name+": "+fact)
		}
	}
	testenv.Promise(t, "mcp.txt", offered)
}
