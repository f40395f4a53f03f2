package adapters

import (
	"os"
	"path/filepath"
	"strings"
)

// A Wiring declares where a host reads its hooks, and in what shape. Package
// wiring does the rest. Only File is required.
//
// The file is taken to hold {"hooks": {"EVENT": [ENTRY, ...]}}. Every event in
// the adapter's table gets an entry, unless it is an Echo.
type Wiring struct {
	// File is the absolute path of the user's hook file.
	File string
	// ProjectFile is a repository's hook file, from its top, if the host reads one.
	ProjectFile string
	// Syntax is that of both files. The default is JSON.
	Syntax Syntax
	// Header is a JSON object of the members that the file needs beside "hooks".
	Header string
	// Entry returns an event's entry as JSON: a handler, or a group that has one
	// in a list named "hooks". The default is {"command": Command.Native}.
	Entry func(event string, c Command) string

	// Shim is the JavaScript of a plugin, for a host that runs no command hooks.
	// File is then the plugin's own. The script is put behind the one in package
	// wiring's hook.js, which runs the hook for it.
	Shim string
	// Install and Uninstall take the place of the usual edit, for a host that needs
	// more, such as a record of the user's consent. Set both or neither.
	Install, Uninstall func(Setup) error

	// The host is on a machine if Dir is, or one of Programs is on the PATH. Dir
	// defaults to the folder of File.
	Dir      string
	Programs []string

	// Others are patterns for more files whose hooks run, from the hook file's folder.
	Others []string
	// Switches are the settings that turn hooks off.
	Switches []Switch
	// Ignores returns why the host passes over a hook file that parses, or "".
	Ignores func(content string) string
	// TrustsFolders says that ProjectFile counts only in a folder that the user
	// has told the host to trust.
	TrustsFolders bool

	// MCP says where the host lists MCP servers, if it takes any.
	MCP MCPList
	// Skills is the absolute path of the user's folder of NAME/SKILL.md, if the host reads one.
	Skills string
}

// An MCPList is a table of MCP servers, by name, in one of a host's files.
type MCPList struct {
	// File is the absolute path of the user's file, and ProjectFile a repository's, from its top.
	File, ProjectFile string
	// Syntax defaults to that of the hook file.
	Syntax Syntax
	// Path leads to the table, as keys joined by dots.
	Path string
	// Extra is a JSON object of the members that an entry needs beside its command.
	Extra string
	// OneList says that "command" is a list of the program and its arguments, and that there is no "args".
	OneList bool
	// Shared says that other people may be able to talk to the host.
	Shared bool
}

// A Syntax is the format of a host's file.
type Syntax string

// The formats.
const (
	JSON  Syntax = "JSON"
	JSONC Syntax = "JSONC" // JSON with comments
	JSON5 Syntax = "JSON5"
	YAML  Syntax = "YAML"
	TOML  Syntax = "TOML" // for an MCPList only
)

// A Command is the hook's command line for one event, in each spelling.
type Command struct {
	// Sh and PowerShell exit 0, and say nothing, if the program has gone.
	Sh, PowerShell string
	// Native is PowerShell on Windows, and Sh elsewhere. In a project's file, which
	// every system reads, it is one line that both shells run.
	Native string
	// ShOrPowerShell is for a host that may use either shell on Windows. There it
	// is that one line, and elsewhere it is Native.
	ShOrPowerShell string
	// Words is for a host that splits the line as a shell would, and runs none.
	Words string
	// Piped is Words, for a host that on Windows makes it a stage of a PowerShell pipeline.
	Piped string
}

// A Switch turns hooks off when the setting at Path is Value, or a list that has it.
type Switch struct {
	// File is from the hook file's folder. The default is the hook file.
	File  string
	Path  string // keys joined by dots
	Value string // JSON
}

// A User is the person whose host is to be wired.
type User struct {
	Home   string
	Getenv func(string) string
}

// Path returns the absolute path that an environment variable names or else the
// fallback, which is from the user's home folder unless it is absolute.
func (u User) Path(variable, fallback string) string {
	path := u.Getenv(variable)
	if rest, ok := strings.CutPrefix(path, "~"); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		return filepath.Join(u.Home, rest)
	}
	switch {
	case path != "":
		if absolute, err := filepath.Abs(path); err == nil {
			return absolute
		}
		return path
	case filepath.IsAbs(fallback):
		return fallback
	}
	return filepath.Join(u.Home, fallback)
}
