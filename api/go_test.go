// Package api records what releases promise to programs. See README.md.
package api

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
)

const module = "github.com/hookledger/hookledger"

// A listed is a package as go list describes it.
type listed struct {
	ImportPath, Name, Dir, Doc, Export string
	GoFiles, TestGoFiles, XTestGoFiles []string
}

func (p *listed) public() bool {
	return strings.HasPrefix(p.ImportPath+"/", module+"/") && !strings.Contains(p.ImportPath+"/", "/internal/") && p.Name != "main" && len(p.GoFiles) > 0
}

func list(t *testing.T) (all []listed) {
	t.Helper()
	out, err := exec.Command("go", "list", "-deps", "-export", "-json=ImportPath,Name,Dir,Doc,Export,GoFiles,TestGoFiles,XTestGoFiles", module+"/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for d := json.NewDecoder(bytes.NewReader(out)); d.More(); {
		all = append(all, listed{})
		if err := d.Decode(&all[len(all)-1]); err != nil {
			t.Fatal(err)
		}
	}
	return all
}

// load returns every package that the module builds, and their types.
func load(t *testing.T) ([]listed, types.Importer) {
	if testing.Short() {
		t.Skip("it compiles every package")
	}
	all := list(t)
	return all, importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(all[slices.IndexFunc(all, func(p listed) bool { return p.ImportPath == path })].Export)
	})
}

func TestAPIOfGo(t *testing.T) {
	all, imports := load(t)
	var offered []string
	for _, p := range all {
		if !p.public() {
			continue
		}
		checkDocumented(t, &p)
		for _, name := range p.GoFiles {
			_, _ = os.Stat(filepath.Join(p.Dir, name)) // so that go test drops its cached result when one changes
		}
		pkg, err := imports.Import(p.ImportPath)
		if err != nil {
			t.Fatal(err)
		}
		for _, fact := range (describer{pkg}).facts() {
			if strings.Contains(fact, "internal/") {
				t.Errorf("%s: users cannot name all of %s", p.ImportPath, fact)
			}
			offered = append(offered, shortPath(pkg)+": "+fact)
		}
	}
	testenv.Promise(t, "go.txt", offered)
}

func checkDocumented(t *testing.T, p *listed) {
	example := regexp.MustCompile(`(?m)^func Example\w*\(\)`)
	hasExample := slices.ContainsFunc(slices.Concat(p.TestGoFiles, p.XTestGoFiles), func(name string) bool {
		source, err := os.ReadFile(filepath.Join(p.Dir, name))
		return err == nil && example.Match(source)
	})
	if p.Doc == "" || !hasExample {
		t.Errorf("%s lacks a package comment or an example", p.ImportPath)
	}
}

func shortPath(pkg *types.Package) string {
	if pkg.Path() == module {
		return pkg.Name()
	}
	return strings.TrimPrefix(pkg.Path(), module+"/")
}

// A describer words a package's exports so that any break changes a line, and
// an addition changes none.
type describer struct{ pkg *types.Package }

func (d describer) facts() (facts []string) {
	for _, name := range d.pkg.Scope().Names() {
		if !token.IsExported(name) {
			continue
		}
		switch o := d.pkg.Scope().Lookup(name).(type) {
		case *types.Const:
			facts = append(facts, fmt.Sprintf("const %s %s = %s", name, d.spell(o.Type()), o.Val().ExactString()))
		case *types.Var:
			facts = append(facts, "var "+name+" "+d.spell(o.Type()))
		case *types.Func:
			facts = append(facts, "func "+name+strings.TrimPrefix(d.spell(o.Type()), "func"))
		case *types.TypeName:
			facts = append(facts, d.typeFacts(name, o.Type())...)
		}
	}
	return facts
}

func (d describer) typeFacts(name string, t types.Type) (facts []string) {
	switch u := t.Underlying().(type) {
	case *types.Struct:
		facts = append(facts, "type "+name+" struct")
		for i := range u.NumFields() {
			if f := u.Field(i); f.Exported() {
				fact := fmt.Sprintf("field %s.%s %s", name, f.Name(), d.spell(f.Type()))
				if key, _, _ := strings.Cut(reflect.StructTag(u.Tag(i)).Get("json"), ","); key != "" {
					fact += ", in JSON " + key
				} else if f.Embedded() {
					fact += ", embedded"
				}
				facts = append(facts, fact)
			}
		}
	case *types.Interface: // on one line, since a further method breaks users' implementations
		var methods []string
		for m := range u.Methods() {
			methods = append(methods, m.Name()+strings.TrimPrefix(d.spell(m.Type()), "func"))
		}
		return []string{fmt.Sprintf("type %s interface{ %s }", name, strings.Join(methods, "; "))}
	default:
		facts = append(facts, "type "+name+" "+d.spell(u))
	}
	onValue := types.NewMethodSet(t)
	for m := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		receiver := name
		if onValue.Lookup(m.Obj().Pkg(), m.Obj().Name()) == nil {
			receiver = "(*" + name + ")"
		}
		if m.Obj().Exported() {
			facts = append(facts, "method "+receiver+"."+m.Obj().Name()+strings.TrimPrefix(d.spell(m.Type()), "func"))
		}
	}
	return facts
}

// spell writes a type without the names of parameters, which may change.
func (d describer) spell(t types.Type) string {
	return types.TypeString(unnamed(t), func(p *types.Package) string {
		if p == d.pkg {
			return ""
		}
		return shortPath(p)
	})
}

func unnamed(t types.Type) types.Type {
	s, ok := t.(*types.Signature)
	if !ok || s.TypeParams().Len() > 0 {
		return t
	}
	strip := func(tuple *types.Tuple) *types.Tuple {
		var vars []*types.Var
		for v := range tuple.Variables() {
			vars = append(vars, types.NewParam(token.NoPos, nil, "", unnamed(v.Type())))
		}
		return types.NewTuple(vars...)
	}
	return types.NewSignatureType(nil, nil, nil, strip(s.Params()), strip(s.Results()), s.Variadic())
}
