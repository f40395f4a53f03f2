package edits

import (
	"path"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/veto"
)

const beginPatch = "*** Begin Patch"

// shell reads the files whose text a command spells out: patches, heredocs, and
// what echo and printf print. What any other program writes cannot be known.
func (b *builder) shell(script string) {
	if !mayWrite(script) {
		return
	}
	safeSoFar := true // nothing has run that is likely to fail
	var safe []*File
	veto.EachCommand(script, func(c *veto.Command) {
		first := len(b.files)
		b.command(c)
		written := b.files[first:]
		for _, f := range written {
			f.Path = inFolder(c, f.Path)
			f.From = inFolder(c, f.From)
		}
		switch c.Program {
		case "cat", "tee", "echo", "printf", "cd", "mkdir", "set":
			if safeSoFar {
				safe = append(safe, written...)
			}
		default:
			safeSoFar = false
		}
	})
	for _, f := range safe {
		f.Early = !safeSoFar
	}
	if len(b.files) == 0 {
		b.powerShell(script)
	}
}

// mayWrite spares most commands the parser.
func mayWrite(script string) bool {
	has := func(text string) bool { return strings.Contains(script, text) }
	if slices.ContainsFunc([]string{"<<", beginPatch, "'@", `"@`}, has) {
		return true
	}
	redirections := strings.Count(script, ">") - strings.Count(script, ">&") -
		strings.Count(script, ">/dev/") - strings.Count(script, "> /dev/")
	prints := has("echo") || has("printf")
	return prints && (redirections > 0 || has("tee"))
}

func (b *builder) command(c *veto.Command) {
	if patch := patchOf(c); patch != "" {
		b.patch(patch, "")
		return
	}
	text := c.Stdout()
	if text == "" {
		return
	}
	if file, appends := c.StdoutFile(); file != "" {
		b.redirected(string(file), text, appends)
	}
	if c.Program != "tee" {
		return
	}
	appends := slices.Contains(c.Args, "-a") || slices.Contains(c.Args, "--append")
	for _, arg := range c.Args {
		if !arg.HasPrefix("-") {
			b.redirected(string(arg), text, appends)
		}
	}
}

// patchOf returns the patch that a command applies, if the script has it.
func patchOf(c *veto.Command) string {
	switch {
	case c.Program == "apply_patch" || c.Program == "applypatch":
		if len(c.Args) > 0 && c.Args[0].Contains(beginPatch) {
			return string(c.Args[0])
		}
		return c.Stdin()
	case c.Program == "patch" && !slices.Contains(c.Args, "--dry-run") && !slices.Contains(c.Args, "-R"):
		return c.Stdin()
	case c.Git != nil && c.Git.Subcommand == "apply" && !c.Git.Has("--check", "--stat", "--cached", "-R", "--reverse"):
		return c.Stdin()
	}
	return ""
}

func (b *builder) redirected(file, text string, appends bool) {
	if strings.HasPrefix(file, "/dev/") || strings.HasSuffix(file, veto.Dynamic) {
		return
	}
	change := Written
	if appends {
		change = Edited
	}
	b.begin(file, change)
	b.addAll(strings.ReplaceAll(text, veto.Dynamic, "…"))
}

// inFolder returns a command's path as seen from where the script starts.
func inFolder(c *veto.Command, name string) string {
	computed := strings.LastIndex(name, veto.Dynamic)
	hasDrive := strings.Index(name, ":") == 1
	isInStartFolder := c.Dir.Path == "" && !c.Dir.Unknown
	switch {
	case name == "":
		return ""
	case computed >= 0:
		_, rest, inSubfolder := strings.Cut(name[computed:], "/")
		if !inSubfolder {
			return ""
		}
		return UnknownFolder + rest
	case strings.HasPrefix(name, "~/"):
		return UnknownFolder + name[len("~/"):]
	case path.IsAbs(name) || hasDrive || isInStartFolder:
		return name
	case c.Dir.Unknown:
		return UnknownFolder + path.Clean(name)
	}
	return path.Join(c.Dir.Path, name)
}

// Refused reports whether a script's output says that its files were not written.
// Hosts do not always give an exit status, and that of a script is its last command's.
func Refused(script, output string) bool {
	signs := []string{
		"Permission denied", "No such file or directory", "Read-only file system", "Is a directory", "syntax error", // bash
		"cannot create", "Syntax error", // dash
		"permission denied:", "no such file or directory:", "read-only file system:", "parse error", "file exists:", // zsh
	}
	if strings.Contains(script, beginPatch) && !strings.Contains(output, "Success") {
		signs = append(signs, "Failed to", "failed", "Invalid", "invalid", "not found")
	}
	// The write comes first, and so does its error. Later lines are other commands'.
	firstLine, _, _ := strings.Cut(strings.TrimSpace(output), "\n")
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(firstLine, sign) })
}
