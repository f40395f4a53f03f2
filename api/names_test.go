package api

import (
	"cmp"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"net"
	"path/filepath"
	"regexp"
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
	offered := []string{veto.SelfPermit}
	for _, rule := range (veto.Policy{}).Rules() {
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

func TestAPIOfTheEnvironment(t *testing.T) {
	all, _ := load(t)
	variable := regexp.MustCompile(`^"\$?((?:HOOKLEDGER|MIADI)_[A-Z_]+|[A-Z_]+_SESSION_ID|TRACEPARENT|NO_COLOR)"$`)
	isProduct := func(path string) bool { return !strings.Contains(path, "/test") && !strings.Contains(path, "/bench") }
	var offered []string
	for _, file := range sources(t, token.NewFileSet(), all, isProduct) {
		for node := range ast.Preorder(file) {
			if text, ok := node.(*ast.BasicLit); ok && variable.MatchString(text.Value) {
				offered = append(offered, variable.FindStringSubmatch(text.Value)[1])
			}
		}
	}
	testenv.Promise(t, "environment.txt", offered)
}

// The checks and codes are the constants of those types, wherever a finding is made.
func TestAPIOfDoctor(t *testing.T) {
	all, imports := load(t)
	names := map[string]string{module + "/internal/health.Check": "check ", module + "/adapters/wiring.Code": "code "}
	var offered []string
	for _, path := range []string{module + "/internal/health", module + "/adapters/wiring", module + "/internal/cli"} {
		fset, info := token.NewFileSet(), types.Info{Types: map[ast.Expr]types.TypeAndValue{}}
		files := sources(t, fset, all, func(p string) bool { return p == path })
		if _, err := (&types.Config{Importer: imports}).Check(path, fset, files, &info); err != nil {
			t.Fatal(err)
		}
		for _, e := range info.Types {
			if name := names[types.Unalias(e.Type).String()]; name != "" && e.Value != nil && constant.StringVal(e.Value) != "" {
				offered = append(offered, name+constant.StringVal(e.Value))
			}
		}
	}
	testenv.Promise(t, "doctor.txt", offered)
}

// sources parses those of the module's packages that pick takes.
func sources(t *testing.T, fset *token.FileSet, all []listed, pick func(path string) bool) (files []*ast.File) {
	for _, p := range all {
		for _, name := range p.GoFiles {
			if strings.HasPrefix(p.ImportPath, module) && pick(p.ImportPath) {
				file, err := parser.ParseFile(fset, filepath.Join(p.Dir, name), nil, parser.SkipObjectResolution)
				if err != nil {
					t.Fatal(err)
				}
				files = append(files, file)
			}
		}
	}
	return files
}
