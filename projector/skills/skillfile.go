package skills

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/hookledger/hookledger/internal/textx"
)

// maxFileBytes is the size of the largest file.
const maxFileBytes = 8 << 10

// The hosts set these.
const (
	maxName        = 64
	maxDescription = 1024
)

var validName = textx.LazyRegexp(`^[a-z0-9]+(-[a-z0-9]+)*$`)

// frontMatter is all that may stand at the top of the file.
type frontMatter struct{ Name, Description string }

// parseFile reads a SKILL.md. It refuses any other key, since some grant a skill
// tools or hooks. Its errors never quote the text.
func parseFile(text string) (front frontMatter, err error) {
	rest, opened := strings.CutPrefix(text, "---\n")
	header, body, closed := strings.Cut(rest, "\n---\n")
	decoder := yaml.NewDecoder(strings.NewReader(header))
	decoder.KnownFields(true)
	switch {
	case len(text) > maxFileBytes:
		return front, fmt.Errorf("it is longer than %d bytes", maxFileBytes)
	case !utf8.ValidString(text) || textx.Printable(text) != text || strings.ContainsFunc(text, isInvisible):
		return front, errors.New("it has characters that a reviewer would not see")
	case !opened || !closed || decoder.Decode(&front) != nil:
		return front, errors.New("it does not start with YAML front matter of just a name and a description")
	case len(front.Name) > maxName || !validName().MatchString(front.Name):
		return front, fmt.Errorf("its name is not up to %d lower-case letters, digits and single hyphens", maxName)
	case front.Description == "" || utf8.RuneCountInString(front.Description) > maxDescription:
		return front, fmt.Errorf("its description is not 1 to %d characters", maxDescription)
	case strings.TrimSpace(body) == "":
		return front, errors.New("it has no instructions")
	}
	return front, nil
}

// isInvisible spares the joiners, which some scripts and emoji need.
func isInvisible(r rune) bool {
	return unicode.Is(unicode.Cf, r) && !unicode.Is(unicode.Join_Control, r)
}

// descriptionPrefix returns the words that start a description.
func descriptionPrefix(project string) string {
	return "Only for the project " + noTags.Replace(textx.OneLine(project, 200)) + ". "
}

var (
	notInName = textx.LazyRegexp(`[^a-z0-9]+`)
	// Hosts put a description between tags, and some refuse one with these.
	noTags = strings.NewReplacer("<", "‹", ">", "›")
)

// renderFile returns the SKILL.md. Part of the id ends the name, so that it is
// unlike any other skill's.
func renderFile(project, id string, front frontMatter, body string) string {
	slug := notInName().ReplaceAllString(strings.ToLower(textx.Head(path.Base(filepath.ToSlash(project)), 16)+" "+front.Name), "-")
	name := cmp.Or(strings.Trim(textx.Head(slug, 48), "-"), "skill") + "-" + id[:6]
	description := descriptionLine(descriptionPrefix(project) + noTags.Replace(textx.OneLine(front.Description, 700)))
	return fmt.Sprintf("---\nname: %s%s---\n\n# %[1]s\n\n%[3]s\n\n%[4]s\n",
		name, description, learnedIn(project), strings.TrimSpace(body))
}

// renameProject makes a text that renderFile gave name its project by a new name.
func renameProject(text, from, to string) string {
	lineStart := func(project string) string {
		return strings.TrimSuffix(descriptionLine(descriptionPrefix(project)), "\"\n")
	}
	renamed := strings.Replace(text, lineStart(from), lineStart(to), 1)
	renamed = strings.Replace(renamed, learnedIn(from), learnedIn(to), 1)
	if len(renamed) > maxFileBytes {
		return text
	}
	return renamed
}

func learnedIn(project string) string {
	return "Learned in the project " + textx.CodeSpan(project, 200) + ". Use it only there."
}

// descriptionLine includes the newlines on both sides. A JSON string is one in YAML too.
func descriptionLine(description string) string {
	quoted, _ := json.Marshal(description) // a string can be encoded
	return "\ndescription: " + string(quoted) + "\n"
}
