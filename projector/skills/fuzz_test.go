package skills

import (
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// A draft that passes gives a host no key but its name and its description.
func FuzzValidate(f *testing.F) {
	f.Add("---\nname: a-b\ndescription: >\n  Use it.\n---\nRun `make`.\n")
	f.Add("---\nname: a\ndescription: b\n...\nhooks: c\n---\nRun it.\n")
	f.Fuzz(func(t *testing.T, text string) {
		if (Rules{}).Validate(text) != nil {
			return
		}
		header, _, _ := strings.Cut(strings.TrimPrefix(text, "---\n"), "\n---\n")
		keys := 0
		for decoder := yaml.NewDecoder(strings.NewReader(header)); ; {
			var document map[string]any
			if decoder.Decode(&document) != nil {
				break
			}
			keys += len(document)
		}
		if keys != 2 {
			t.Errorf("%q passes with %d keys", header, keys)
		}
	})
}
