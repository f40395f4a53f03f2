package veto

// A Loss is a file, or a set of files, that a call would delete or overwrite.
type Loss struct {
	// Path is absolute and exists. Links are resolved as the program would resolve
	// them, so it is a link only where the link itself is lost.
	Path string
	// Deleted is false where the content is overwritten.
	Deleted bool
	// Recursive says that Path is a folder, and that the files below it are lost.
	Recursive bool
	// Named says that the call spells Path out, and does not reach it by a pattern.
	Named bool
	// Unknown says that the targets cannot be told from the call. Path is then the
	// folder that it runs in, and all the uncommitted files of that repository are at risk.
	Unknown bool

	// Git and Only narrow down the files of a Recursive loss. Only may be nil.
	Git  GitFiles
	Only func(path string) bool
}

// Covers reports whether a file below l.Path passes l.Only.
func (l Loss) Covers(path string) bool { return l.Only == nil || l.Only(path) }

// GitFiles says which of a folder's files one of git's own commands destroys.
type GitFiles uint8

// The sets of files.
const (
	AnyFiles       GitFiles = iota
	TrackedFiles            // as "git reset --hard" does
	UntrackedFiles          // as "git clean" does
)
