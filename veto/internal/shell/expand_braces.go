package shell

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/hookledger/hookledger/veto/internal/argv"
)

const (
	// maxAlternatives bounds the words that the braces of one word give. Past it they are unknown.
	maxAlternatives = 2000

	// maxBraces bounds their nesting.
	maxBraces = 100
)

func unknownParts() [][]syntax.WordPart {
	return [][]syntax.WordPart{{&syntax.Lit{Value: argv.Dynamic}}}
}

// expandBraces returns the parts of each word that "a{b,c}" and "{1..3}" stand for.
func expandBraces(word *syntax.Word) [][]syntax.WordPart {
	braces := 0
	for _, part := range word.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			braces += strings.Count(lit.Value, "{")
		}
	}
	switch {
	case braces == 0:
		return [][]syntax.WordPart{word.Parts}
	case braces > maxBraces:
		return unknownParts()
	}
	split := syntax.Word{Parts: slices.Clone(word.Parts)} // the tree is read again
	syntax.SplitBraces(&split)
	return alternatives(split.Parts)
}

func alternatives(parts []syntax.WordPart) [][]syntax.WordPart {
	words := [][]syntax.WordPart{nil}
	for _, part := range parts {
		choices := [][]syntax.WordPart{{part}}
		if braces, ok := part.(*syntax.BraceExp); ok {
			choices = choicesOf(braces)
		}
		if len(words)*len(choices) > maxAlternatives {
			choices = unknownParts()
		}
		var longer [][]syntax.WordPart
		for _, start := range words {
			for _, choice := range choices {
				longer = append(longer, concatenate(start, choice))
			}
		}
		words = longer
	}
	return words
}

// concatenate joins literals that meet, so that "{~,a}/b" starts with "~/".
func concatenate(a, b []syntax.WordPart) []syntax.WordPart {
	if len(a) == 0 || len(b) == 0 {
		return slices.Concat(a, b)
	}
	last, endsLiterally := a[len(a)-1].(*syntax.Lit)
	first, startsLiterally := b[0].(*syntax.Lit)
	if !endsLiterally || !startsLiterally {
		return slices.Concat(a, b)
	}
	return slices.Concat(a[:len(a)-1], []syntax.WordPart{&syntax.Lit{Value: last.Value + first.Value}}, b[1:])
}

func choicesOf(braces *syntax.BraceExp) (choices [][]syntax.WordPart) {
	if braces.Sequence {
		return sequence(braces.Elems)
	}
	for _, element := range braces.Elems {
		choices = append(choices, alternatives(element.Parts)...)
	}
	return choices
}

// sequence expands {FROM..TO} and {FROM..TO..STEP}, of numbers or letters.
func sequence(bounds []*syntax.Word) (choices [][]syntax.WordPart) {
	first, last := bounds[0].Lit(), bounds[1].Lit()
	format := "%d"
	from, fromErr := strconv.ParseInt(first, 10, 32)
	to, toErr := strconv.ParseInt(last, 10, 32)
	isPadded := func(number string) bool { return len(number) > 1 && number[0] == '0' }
	switch {
	case len(first) == 1 && len(last) == 1 && fromErr != nil:
		format, from, to = "%c", int64(first[0]), int64(last[0])
	case fromErr != nil || toErr != nil:
		return unknownParts()
	case isPadded(first) || isPadded(last):
		format = "%0" + strconv.Itoa(min(max(len(first), len(last)), 20)) + "d"
	}
	step := int64(1)
	if len(bounds) > 2 {
		step, _ = strconv.ParseInt(bounds[2].Lit(), 10, 32) // the parser has seen a number
		step = max(step, -step, 1)
	}
	count := max(to-from, from-to)/step + 1
	if count > maxAlternatives {
		return unknownParts()
	}
	if to < from {
		step = -step
	}
	for i := range count {
		choices = append(choices, []syntax.WordPart{&syntax.Lit{Value: fmt.Sprintf(format, from+i*step)}})
	}
	return choices
}
