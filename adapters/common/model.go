package common

import (
	"cmp"
	"encoding/json"
	"errors"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/normalize"
)

// JSONLines gives the lines of a host's output that are JSON objects.
func JSONLines(output string) iter.Seq[normalize.Value] {
	return func(yield func(normalize.Value) bool) {
		for line := range strings.Lines(output) {
			value, err := normalize.Decode([]byte(line))
			if err == nil && value.IsObject() && !yield(value) {
				return
			}
		}
	}
}

// Tokens adds up some of the counts in a usage object.
func Tokens(usage normalize.Value, paths ...string) (sum int) {
	for _, path := range paths {
		sum += int(usage.Get(path).Count())
	}
	return sum
}

// NoAnswer returns the error for a run that printed neither a reply nor a failure.
func NoAnswer(out adapters.HostOutput) error {
	return cmp.Or(out.Err, errors.New("it printed no answer"))
}

// CallPlugin makes a model call through the command "hookledger" that our plugin
// adds to a host. The plugin reads one JSON object from stdin, and prints one.
func CallPlugin(call *adapters.ModelCall, agent string, env ...string) (adapters.ModelReply, error) {
	request, err := json.Marshal(map[string]any{
		"system": call.System, "prompt": call.Prompt, "model": call.Model, "max_tokens": call.MaxTokens,
	})
	if err != nil {
		return adapters.ModelReply{}, err
	}
	out := call.Run(adapters.HostCommand{Args: []string{adapters.PluginID}, Env: env, Stdin: string(request)})
	for line := range JSONLines(out.Stdout) {
		answer := line.Get("hookledger")
		if !answer.IsObject() {
			continue
		}
		reply := adapters.ModelReply{
			Text: answer.Get("text").String(), InputTokens: Tokens(answer, "input"), OutputTokens: Tokens(answer, "output"),
		}
		if failure := answer.Get("error").String(); failure != "" {
			return reply, errors.New(failure)
		}
		return reply, nil
	}
	advice := "hookledger's plugin did not answer (hookledger install " + agent + " --apply brings it up to date)"
	return adapters.ModelReply{}, errors.Join(errors.New(advice), out.Err)
}

// CheapModel returns the newest small model, among those available, of the same
// family as the user's own: claude-haiku-4-5 for claude-opus-4-6. It returns the
// user's own if that is small already, or has no such sibling.
func CheapModel(own string, available []string) string {
	family, _, _ := strings.Cut(own[strings.LastIndex(own, "/")+1:], "-")
	prefix := own[:strings.LastIndex(own, "/")+1] + family + "-"
	if slices.ContainsFunc(strings.Split(own, "-"), isSmallTier) {
		return own
	}
	best, bestVersion := own, []int(nil)
	for _, id := range available {
		rest, sameFamily := strings.CutPrefix(id, prefix)
		version, isSmall := smallModelVersion(rest)
		if sameFamily && isSmall && slices.Compare(version, bestVersion) > 0 {
			best, bestVersion = id, version
		}
	}
	return best
}

func isSmallTier(word string) bool {
	return slices.Contains([]string{"haiku", "luna", "mini", "nano", "flash"}, word)
}

// smallModelVersion reads a name such as "haiku-4-5" or "5.4-mini". One with any
// other word, as in "mini-tts", is not a small model for text.
func smallModelVersion(name string) (version []int, isSmall bool) {
	const smallestDate = 100
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '-' || r == '.' }) {
		number, err := strconv.Atoi(word)
		switch {
		case isSmallTier(word):
			isSmall = word != "nano" // too weak to be the default
		case err != nil:
			return nil, false
		case number < smallestDate:
			version = append(version, number)
		}
	}
	return version, isSmall
}
