package schemas

import (
	"encoding/json"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/hookledger/hookledger/internal/rawjson"
)

// A rule is a schema, applied to JSON text as it stands. That is ten times as
// quick as decoding the text for the library, which is left to judge and explain
// whatever a rule does not accept.
//
// These are all the keywords that it knows. Another in the schema fails every test.
type rule struct {
	Ref        string           `json:"$ref"`
	Defs       map[string]*rule `json:"$defs"`
	Type       string
	Const      json.RawMessage
	Required   []string
	Properties map[string]*rule
	Items      *rule
	Pattern    *regexp.Regexp
	Format     string
	MinLength  int
	MaxLength  *int
	Minimum    *float64
	Maximum    *float64

	Schema             string `json:"$schema"`
	ID                 string `json:"$id"`
	Title, Description string
	Examples           []string
}

var rootRule = sync.OnceValue(func() (root *rule) {
	d := json.NewDecoder(strings.NewReader(envelopeSchema))
	d.DisallowUnknownFields()
	if err := d.Decode(&root); err != nil {
		panic(err)
	}
	return root
})

// accepts needs value to be valid JSON, with no space round it and no member twice.
func (r *rule) accepts(root *rule, value string) bool {
	if r.Ref != "" && !root.Defs[strings.TrimPrefix(r.Ref, "#/$defs/")].accepts(root, value) || r.Const != nil && value != string(r.Const) {
		return false
	}
	is := func(name string) bool { return r.Type == "" || r.Type == name }
	switch value[0] {
	case '{':
		return is("object") && r.acceptsObject(root, value)
	case '[':
		if r.Items != nil {
			for item := range rawjson.Elements(value) {
				if !r.Items.accepts(root, item) {
					return false
				}
			}
		}
		return is("array")
	case '"':
		return is("string") && r.acceptsString(value)
	case 't', 'f':
		return is("boolean")
	case 'n':
		return is("null")
	}
	// A float holds these exactly.
	n, err := strconv.ParseInt(value, 10, 54)
	return is("integer") && err == nil && (r.Minimum == nil || float64(n) >= *r.Minimum) && (r.Maximum == nil || float64(n) <= *r.Maximum)
}

func (r *rule) acceptsObject(root *rule, object string) bool {
	if r.Properties == nil && r.Required == nil {
		return true
	}
	required := 0
	for name, value := range rawjson.Members(object) {
		if property := r.Properties[name]; property != nil && !property.accepts(root, value) {
			return false
		}
		if slices.Contains(r.Required, name) {
			required++
		}
	}
	return required == len(r.Required)
}

func (r *rule) acceptsString(quoted string) bool {
	if r.Pattern == nil && r.Format == "" && r.MinLength == 0 && r.MaxLength == nil {
		return true
	}
	s, most := rawjson.Unquote(quoted), math.MaxInt
	if r.MaxLength != nil {
		most = *r.MaxLength
	}
	length := utf8.RuneCountInString(s)
	return length >= r.MinLength && length <= most &&
		(r.Pattern == nil || r.Pattern.MatchString(s)) && (r.Format == "" || jsonschema.Formats[r.Format](s))
}
