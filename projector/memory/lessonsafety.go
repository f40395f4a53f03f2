package memory

import (
	"slices"
	"strings"

	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/projector/memory/recall"
	"github.com/hookledger/hookledger/veto"
)

// An agent copies all of a lesson's command. This file says what may not stand in one.

var (
	credentialName = textx.LazyRegexp(`(?i)(token|secret|passw(or)?d|passphrase|credential|(api|access).?key)[\w-]*[= ]|pass=|` +
		`(^|[-_ ])(auth|bearer|cookie|dsn|jwt|key|otp|pass|pat|pin|pw|pwd)s?[= ]|` +
		`://[^/\s]+@|authorization|cookie:| (-u|--user) \S+:[^\d\s]|(mysql\w*|sshpass) (.* )?-p| login `)
	remoteURL = textx.LazyRegexp(`://[\w\[]`)
	localHost = textx.LazyRegexp(`(^|://)(localhost|127\.0\.0\.1)([:/]|$)`)
	// hostOption matches the name of an option that takes a machine's address.
	hostOption = textx.LazyRegexp(`(?i)(endpoint|host|index|mirror|proxy|registry|server|url)$`)
	// opaqueWord matches a sentence with its words joined, or what may be a key or an id.
	opaqueWord = textx.LazyRegexp(`([A-Za-z]+[-_]){6}|[A-Za-z0-9]{32}`)

	privilegedPrograms = setOf(`sudo doas su pkexec runas`)
)

// isFitToTell reports whether a step may stand in a lesson.
func isFitToTell(step *recall.Step, policy veto.Policy) bool {
	command := commandLine(step, step.Args)
	isRisky := privilegedPrograms.hasAny(step.Args) || slices.ContainsFunc(slices.Concat(step.Vars, step.Args), dropsSafeguard)
	return !isRisky && hasPlainEnvironment(step) && !holdsCredential(command) && policy.Check(command).Rule == ""
}

// hasPlainEnvironment reports whether a step's variables and setup may be quoted. Unlike an argument, none can be left out.
func hasPlainEnvironment(step *recall.Step) bool {
	const longestSetup = 3 // words, as in "conda activate shop"
	for _, setup := range step.Setup {
		words := strings.Fields(setup)
		if len(words) > longestSetup || !allPlain(words) || slices.ContainsFunc(words, isScratchPath) {
			return false
		}
	}
	return !slices.ContainsFunc(step.Vars, func(assignment string) bool {
		_, value := splitOption(assignment)
		return !isPlainValue(value)
	})
}

func isFolderFitToTell(dir string) bool {
	isVariable := strings.HasPrefix(dir, "$")
	return !isVariable && !isScratchPath(dir) && isPlainValue(dir) && !holdsCredential(dir)
}

// isScratchPath reports whether a path is in a temporary folder, which a later session will not find as it was.
func isScratchPath(path string) bool {
	return textx.HasAnyPrefix(path+"/", "/tmp/", "/private/", "/var/folders/")
}

// pointsElsewhere reports whether an option names another machine, or a temporary file.
func pointsElsewhere(option string) bool {
	name, value := splitOption(option)
	isRemote := hostOption().MatchString(name) && !localHost().MatchString(value)
	return isRemote || isScratchPath(value)
}

func dropsSafeguard(word string) bool {
	name, _ := splitOption(word)
	parts := partsOf(name)
	isOption := isFlag(word) || recall.IsAssignment(word)
	overrides := slices.Contains(parts, "force") || slices.Contains(parts, "skip")
	return isOption && (overrides || securityWords.hasAny(parts))
}

// holdsCredential reports whether a command has a secret, had one redacted, or names one.
func holdsCredential(command string) bool {
	wasRedacted := strings.Contains(command, normalize.MarkerStart)
	return wasRedacted || credentialName().MatchString(command) || normalize.Redactor{}.FindsIn(command)
}

// isPlainValue reports whether a value is no prose, runs no command and names no other machine.
// An agent may have copied it from a tool's output, which anyone can write.
func isPlainValue(value string) bool {
	const longest, mostFlags = 120, 4
	value = strings.ReplaceAll(value, "$(pwd)", "")
	words := strings.Fields(strings.Trim(value, `"'`))
	isProse := len(words) > 1 && (!isFlag(words[0]) || len(words) > mostFlags)
	isOpaque := !recall.IsPath(value) && opaqueWord().MatchString(value)
	runsCommand := strings.Contains(value, "$(") || strings.ContainsAny(value, "`;|&<>")
	isRemote := remoteURL().MatchString(value) && !localHost().MatchString(value)
	isSuspect := isProse || isOpaque || runsCommand || isRemote
	return len(value) <= longest && !isSuspect
}

func allPlain(words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !isPlainValue(word) })
}
