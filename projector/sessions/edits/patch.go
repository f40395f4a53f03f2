package edits

import (
	"cmp"
	"strconv"
	"strings"
)

// patch reads a patch in either format. Models write these by hand, so it
// takes what it can. Lines that come before any file's header belong to path.
func (b *builder) patch(text, path string) {
	lines := strings.Split(strings.Trim(strings.ReplaceAll(text, "\r\n", "\n"), "\n"), "\n")
	for _, line := range lines {
		if strings.HasPrefix(line, "*** ") && strings.Contains(line, " File: ") {
			b.applyPatch(lines)
			return
		}
	}
	b.unified(lines, path)
}

// body takes a line of a hunk, and returns its sort, or "" if it is none.
func (b *builder) body(line string) Op {
	var op Op
	switch {
	case line == "": // editors and models drop the space of an empty line
		b.line(Keep, "")
		return Keep
	case strings.HasPrefix(line, "@@"):
		b.line(Hunk, strings.TrimSpace(line))
		return Hunk
	case line[0] == '+':
		op = Add
	case line[0] == '-':
		op = Remove
	case line[0] == ' ':
		op = Keep
	default:
		return ""
	}
	b.line(op, line[1:])
	return op
}

// applyPatch reads the format that starts with "*** Begin Patch".
func (b *builder) applyPatch(lines []string) {
	for _, line := range lines {
		verb, path, _ := strings.Cut(line, ": ")
		path = strings.TrimSpace(path)
		switch {
		case verb == "*** Add File":
			b.begin(path, Created)
		case verb == "*** Update File":
			b.begin(path, Edited)
		case verb == "*** Delete File":
			b.begin(path, Deleted)
		case b.file == nil:
		case verb == "*** Move to":
			b.file.From, b.file.Path = b.file.Path, path
		default:
			b.body(line)
		}
	}
}

// unified reads the format of diff -u and git diff.
func (b *builder) unified(lines []string, path string) {
	var (
		inHunk           bool
		afterGitHeader   bool // a "diff --git" line has come, and its "---" has not
		oldLeft, newLeft int
	)
	starts := func(i int, prefix string) bool { return i < len(lines) && strings.HasPrefix(lines[i], prefix) }
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		// A removed "-- x" before an added "++ y" looks like a header, and the counts may be wrong.
		bothSidesLeft := oldLeft > 0 && newLeft > 0
		hunkContinues := bothSidesLeft && (oldLeft+newLeft == 2 || !starts(i+2, "@@"))
		switch {
		case starts(i, "diff --git "):
			_, to, _ := strings.Cut(line, " b/")
			b.begin(sameFile(to, path), Edited)
			inHunk, afterGitHeader = false, true
			oldLeft, newLeft = 0, 0
		case starts(i, "--- ") && starts(i+1, "+++ ") && !hunkContinues:
			if !afterGitHeader {
				b.begin("", Edited)
			}
			b.file.name(headerPath(line, "a/"), headerPath(lines[i+1], "b/"), path)
			i++
			inHunk, afterGitHeader = true, false
			oldLeft, newLeft = 0, 0
		case afterGitHeader && starts(i, "rename from "):
			b.file.From = strings.TrimPrefix(line, "rename from ")
		case afterGitHeader && (starts(i, "new file mode") || starts(i, "copy from ")):
			b.file.Change = Created
		case afterGitHeader && starts(i, "deleted file mode"):
			b.file.Change = Deleted
		case inHunk || starts(i, "@@"):
			if b.file == nil {
				b.begin(path, Edited)
			}
			inHunk = true
			switch b.body(line) {
			case Hunk:
				oldLeft, newLeft = hunkLength(line, " -"), hunkLength(line, " +")
			case Add:
				newLeft--
			case Remove:
				oldLeft--
			case Keep:
				oldLeft--
				newLeft--
			}
		}
	}
}

// name takes the paths of a file's header, in which "" stands for no file.
func (f *File) name(from, to, callPath string) {
	f.Path = sameFile(cmp.Or(to, from), callPath)
	switch {
	case from == "":
		f.Change = Created
	case to == "":
		f.Change = Deleted
	}
}

// sameFile gives an absolute path back the slash that "b/" has swallowed.
func sameFile(path, callPath string) string {
	if "/"+path == callPath {
		return callPath
	}
	return path
}

// headerPath returns the path in a "---" or "+++" line, or "" for /dev/null.
func headerPath(line, prefix string) string {
	path, _, _ := strings.Cut(line[len("--- "):], "\t") // a time may follow
	if unquoted, err := strconv.Unquote(path); err == nil {
		path = unquoted
	}
	path = strings.TrimPrefix(path, prefix)
	if strings.TrimPrefix(path, "/") == "dev/null" {
		return ""
	}
	return path
}

// hunkLength returns the number of lines on one side of "@@ -1,2 +1,3 @@".
func hunkLength(header, side string) int {
	_, rest, found := strings.Cut(header, side)
	span, _, _ := strings.Cut(rest, " ")
	_, length, given := strings.Cut(span, ",")
	if found && !given {
		return 1
	}
	n, _ := strconv.Atoi(length) // 0 leaves it to the look of the lines
	return n
}
