package prices

import (
	"regexp"
	"strings"
	"sync"
)

// Key returns the spelling under which a model's name is looked up. Hosts differ in
// case, in dots and dashes, and in whether Claude's version or its family comes first.
func Key(model string) string {
	key := strings.ReplaceAll(strings.ToLower(strings.TrimSpace(model)), ".", "-")
	start, rest, isClaude := strings.Cut(key, "claude-")
	if !isClaude {
		return key
	}
	for _, family := range [...]string{"haiku", "sonnet", "opus"} {
		version, end, found := strings.Cut(rest, "-"+family)
		if found && strings.Trim(version, "0123456789-") == "" {
			return start + "claude-" + family + "-" + version + end
		}
	}
	return key
}

type rewrite struct {
	pattern     *regexp.Regexp
	replacement string
}

// shortenings each take from a key something that does not make it another
// model. There is no matching by prefix: gpt-5-pro is not gpt-5.
var shortenings = sync.OnceValue(func() []rewrite {
	const effort = `none|minimal|low|medium|high|xhigh`
	return []rewrite{
		{regexp.MustCompile(`\s*\[[^\]]*\]$`), ""}, // claude-opus-4-6[1m]
		// A router's options. ":free" is left, since it changes the price.
		{regexp.MustCompile(`(:(nitro|floor|exacto|online|beta|thinking|off|max|` + effort + `))+$`), ""},
		// Each provider in turn, or the start of an ARN.
		{regexp.MustCompile(`^[^/]*/`), ""},
		// Bedrock's form.
		{regexp.MustCompile(`^(?:[a-z-]+-)?anthropic-(claude-.+?)(?:-v\d(?::\d)?)?$`), "$1"},
		// Vertex's form.
		{regexp.MustCompile(`(?:-v\d)?@(\d{8})$`), "-$1"},
		{regexp.MustCompile(`@(default|latest)$`), ""},
		{regexp.MustCompile(`^(claude-.+)-(?:1m|thinking|max|` + effort + `)$`), "$1"},
		{regexp.MustCompile(`^((?:gpt-|gemini-|o\d).*)-(?:` + effort + `)$`), "$1"},
		{regexp.MustCompile(`-(20\d{6}|20\d\d-\d\d-\d\d)$`), ""},
		{regexp.MustCompile(`^(claude-.+)-(?:latest|0)$`), "$1"},
	}
})

// maxName is more than any model's name, and bounds the work on what is not one.
const maxName = 512

// keysOf returns the keys that may name a model, the most exact first.
func keysOf(model string) []string {
	key := Key(model)
	keys := []string{key}
	if len(key) > maxName {
		return keys
	}
	for _, rule := range shortenings() {
		for rule.pattern.MatchString(key) {
			key = rule.pattern.ReplaceAllString(key, rule.replacement)
			keys = append(keys, key)
		}
	}
	return keys
}

// A resolved is a model's name, looked up.
type resolved struct {
	keys  []string
	entry *entry // nil if the table lacks the model
}

var resolvedModels sync.Map // by name

func resolve(model string) *resolved {
	if known, ok := resolvedModels.Load(model); ok {
		return known.(*resolved)
	}
	model = strings.Clone(model) // it may be part of a large event
	r := &resolved{keys: keysOf(model)}
	for _, key := range r.keys {
		if r.entry == nil {
			r.entry = lookUp(key)
		}
	}
	resolvedModels.Store(model, r)
	return r
}
