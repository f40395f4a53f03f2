package normalize

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/internal/rawjson"
	"github.com/hookledger/hookledger/normalize/internal/secrets"
)

// Some strings can be told to be secret only from their neighbours: the lines of a
// file given as a list, the words of a command, a value beside its name.

const secretMarker = MarkerStart + "secret]"

// related redacts an array or object that holds no other, and is under the key name.
func (r Redactor) related(name, container string) string {
	if container[0] == '{' {
		return typedPassword(namedValue(name, container))
	}
	l := list{text: container}
	for element := range rawjson.Elements(container) {
		if element[0] != '"' {
			return container
		}
		l.length++
	}
	if l.length < 2 {
		return container
	}
	r.asArguments(name, &l)
	r.asLines(&l)
	if len(l.edited) == 0 {
		return container
	}
	out := append(make([]byte, 0, len(container)+len(l.edited)*len(secretMarker)), '[')
	for i, item := range l.items {
		out = append(rawjson.AppendQuote(out, cmp.Or(l.edited[i], item)), ',')
	}
	return rawjson.View(append(out[:len(out)-1], ']'))
}

// A list is an array of strings. It is read again for each pass, since a slice
// of short items would take several times their size.
type list struct {
	text   string
	length int
	edited map[int]string
}

func (l *list) items(yield func(int, string) bool) {
	i := 0
	for element := range rawjson.Elements(l.text) {
		if !yield(i, rawjson.Unquote(element)) {
			return
		}
		i++
	}
}

func (l *list) edit(i int, item string) {
	if l.edited == nil {
		l.edited = map[int]string{}
	}
	l.edited[i] = item
}

// namedValue redacts {"name": "API_KEY", "value": "..."} and {"api_key": {"value": "..."}}.
func namedValue(name, object string) string {
	if !strings.Contains(object, `alue"`) {
		return object
	}
	for key, value := range rawjson.Members(object) {
		givesName := value[0] == '"' && (strings.EqualFold(key, "name") || strings.EqualFold(key, "key"))
		if givesName && secrets.IsSecretName(rawjson.Unquote(value)) {
			name = rawjson.Unquote(value)
		}
	}
	return rawjson.Rewrite(object, func(s rawjson.Scalar) string {
		if s.IsName || !strings.EqualFold(s.Name, "value") || !secrets.IsSecretName(name) {
			return s.Text
		}
		return secrets.RedactField(name, s.Text)
	})
}

// typedPassword redacts what a browser tool types: {"selector": "#password", "text": "..."}.
func typedPassword(object string) string {
	if !strings.Contains(object, "assword") {
		return object
	}
	isPasswordField := false
	for key, value := range rawjson.Members(object) {
		namesField := key == "selector" || key == "element"
		isPasswordField = isPasswordField || namesField && strings.Contains(strings.ToLower(value), "password")
	}
	if !isPasswordField {
		return object
	}
	return rawjson.Rewrite(object, func(s rawjson.Scalar) string {
		if s.IsName || s.Name != "text" && s.Name != "value" {
			return s.Text
		}
		return secrets.RedactField("password", s.Text)
	})
}

// asArguments hides the items that would be redacted if they were a command line.
func (r Redactor) asArguments(name string, l *list) {
	var previous string
	for i, item := range l.items {
		if secrets.IsSecretFlag(previous) && !strings.HasPrefix(item, "-") {
			if redacted := secrets.RedactField("password", item); redacted != item {
				l.edit(i, redacted)
			}
		}
		previous = item
	}
	const longestCommand = 1024
	if l.length > longestCommand || !slices.Contains([]string{"command", "cmd", "argv", "args", "arguments"}, strings.ToLower(name)) {
		return
	}
	items := make([]string, l.length)
	for i, item := range l.items {
		items[i] = item
	}
	line := ShellJoin(items...)
	redacted := r.Text(line)
	if redacted == line {
		return
	}
	for i, item := range items {
		handledAlone := l.edited[i] != "" || r.Text(item) != item || strings.Contains(item, MarkerStart)
		if handledAlone {
			continue
		}
		survived := strings.Contains(" "+redacted+" ", " "+ShellJoin(item)+" ")
		if !survived {
			l.edit(i, secretMarker)
		}
	}
}

// asLines hides the items that would be redacted if they were the lines of one text.
// The marks of a diff are not part of that text.
func (r Redactor) asLines(l *list) {
	mark := 1
	for _, item := range l.items {
		if strings.IndexAny(item, `+- \`) != 0 {
			mark = 0
			break
		}
	}
	lineOf := func(item string) string { return strings.TrimSuffix(item[mark:], "\n") }
	var text strings.Builder
	text.Grow(len(l.text))
	for i, item := range l.items {
		if i > 0 {
			text.WriteByte('\n')
		}
		text.WriteString(lineOf(item))
	}
	redacted := r.Text(text.String())
	if redacted == text.String() {
		return
	}
	kept := map[string]bool{"": true}
	for line := range strings.SplitSeq(redacted, "\n") {
		kept[line] = true
	}
	for i, item := range l.items {
		// What is redacted in an item by itself is left to the ordinary rules.
		line := lineOf(item)
		lost := slices.ContainsFunc(strings.Split(r.Text(line), "\n"), func(l string) bool { return !kept[l] })
		if lost {
			indent := len(line) - len(strings.TrimLeft(line, " \t"))
			l.edit(i, item[:mark+indent]+secretMarker)
		}
	}
}
