package veto

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/pattern"

	"github.com/hookledger/hookledger/veto/internal/argv"
	"github.com/hookledger/hookledger/veto/internal/shell"
)

const rsyncGrammar argv.Grammar = `-a/--archive -r/--recursive -d/--dirs -n/--dry-run --list-only -R/--relative --ignore-existing
	--del --delete --delete-before --delete-during --delete-delay --delete-after --delete-excluded --remove-source-files
	--exclude= --exclude-from= --include= --include-from= -f/--filter= -F -C/--cvs-exclude --files-from= -e/--rsh= --rsync-path=
	-B/--block-size= -M/--remote-option= -T/--temp-dir= --backup --backup-dir= --bwlimit= --chmod= --chown= --compare-dest= --copy-dest=
	--info= --link-dest= --log-file= --max-delete= --max-size= --min-size= --out-format= --partial --partial-dir= --password-file= --port=
	--suffix= --timeout= --help --version`

func (a *analysis) rsync(words []argv.Word) {
	args := rsyncGrammar.Parse(words)
	last := len(args.Operands) - 1
	if last < 1 || onlyPrints(args) || args.Has("--dry-run", "--list-only") {
		return
	}
	destination := args.Operands[last]
	t := transfer{
		sources: withContents(withoutHosts(args.Operands[:last])), destination: destination, intoFolder: last > 1 || a.isFolder(destination),
		parents: args.Has("--relative"), recursive: args.Has("--archive", "--recursive", "--dirs"),
		replacesLinks: true, keepsExisting: args.Has("--ignore-existing"),
	}
	if args.Has("--remove-source-files") {
		a.touch(effect{action: Overwrite, recursive: t.recursive, onLink: true}, args.Operands[:last]...)
	}
	if isRemote(destination) {
		a.touch(effect{action: Read, recursive: t.recursive}, t.sources...)
		return
	}
	a.transfer(t)
	deletes := slices.ContainsFunc(args.Options, func(o argv.Option) bool {
		return strings.HasPrefix(o.Name, "--del") && o.Name != "--delay-updates"
	})
	if deletes && t.recursive {
		t.intoFolder = true
		a.deleteExtraneous(t, args)
	}
}

// deleteExtraneous notes the files that --delete removes because the source has none of their name.
func (a *analysis) deleteExtraneous(t transfer, args argv.Args) {
	certainty := shell.Yes
	if len(t.sources) > 1 || args.Has("--exclude-from", "--include", "--include-from", "--filter", "-F", "--cvs-exclude", "--files-from") {
		certainty = shell.Maybe
	}
	var excludes []argv.Word
	if !args.Has("--delete-excluded", "--include", "--include-from", "--filter") {
		excludes = args.Values("--exclude")
	}
	isExcluded := rsyncExcludes(excludes)
	for _, arg := range t.sources {
		for _, source := range a.step.Targets(arg) {
			destination := t.destinationOf(arg, source)
			folder, _ := a.pathOf(destination)
			folder = a.disk.Follow(folder)
			inSource := a.hasCounterpart(destination, source)
			a.touch(effect{action: Delete, recursive: true, selects: func(file string) shell.Truth {
				rest, _ := shell.Below(folder, file)
				if isExcluded(filepath.ToSlash(rest)) {
					return shell.No
				}
				return min(certainty, inSource(file).Not())
			}}, destination)
		}
	}
}

// rsyncExcludes returns a test of whether a path, or a folder above it, matches one of the patterns.
func rsyncExcludes(patterns []argv.Word) func(path string) bool {
	var matchers []func(string) bool
	for _, p := range patterns {
		glob, anchored := strings.CutPrefix(strings.TrimRight(strings.TrimSuffix(string(p), "/***"), "/"), "/")
		if !anchored {
			glob = "**/" + glob
		}
		matchers = append(matchers, shell.Matcher(glob, pattern.Filenames|pattern.GlobLeadingDot))
	}
	return func(path string) bool {
		for ; path != "." && path != "" && path != "/"; path = filepath.ToSlash(filepath.Dir(path)) {
			if slices.ContainsFunc(matchers, func(matches func(string) bool) bool { return matches(path) }) {
				return true
			}
		}
		return false
	}
}
