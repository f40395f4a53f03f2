package taxonomy

import "strings"

// A Class says what sort of tool was called, whatever the host names it.
type Class string

// The tool classes.
const (
	ClassShell  Class = "shell"  // runs a command line
	ClassRead   Class = "read"   // reads files
	ClassWrite  Class = "write"  // writes or deletes a whole file
	ClassEdit   Class = "edit"   // changes parts of files
	ClassSearch Class = "search" // lists or searches files
	ClassWeb    Class = "web"    // fetches or searches the web
	ClassAgent  Class = "agent"  // starts a subagent
	ClassMCP    Class = "mcp"    // belongs to an MCP server
	ClassOther  Class = "other"  // none of these
)

// ClassOf guesses the class of a tool from its name, in any letter case. The class is
// part of an event's key, so these names must stay. An adapter gives the class of any
// other tool itself, with adapters.ToolOfClass.
func ClassOf(tool string) Class {
	name := strings.ToLower(tool)
	switch name {
	case "bash", "shell", "powershell", "terminal", "exec", "exec_command", "shell_command",
		"local_shell", "run_shell_command", "run_terminal_cmd", "run_terminal_command", "run_in_terminal", "monitor":
		return ClassShell
	case "read", "view", "read_file", "read_many_files", "view_image", "notebookread":
		return ClassRead
	case "write", "create", "write_file", "delete":
		return ClassWrite
	case "edit", "multiedit", "notebookedit", "replace", "strreplace", "str_replace", "edit_file",
		"patch", "apply_patch", "applypatch":
		return ClassEdit
	case "grep", "rg", "glob", "find", "ls", "list", "list_directory", "grep_search", "search_files",
		"search_file_content":
		return ClassSearch
	case "webfetch", "websearch", "web_fetch", "web_search", "web_extract", "google_web_search":
		return ClassWeb
	case "agent", "task", "invoke_agent", "delegate_task", "sessions_spawn":
		return ClassAgent
	}
	switch {
	case strings.HasPrefix(name, "mcp_"), strings.HasPrefix(name, "mcp:"):
		return ClassMCP
	case strings.HasSuffix(name, "spawn_agent"): // behind its namespace
		return ClassAgent
	}
	return ClassOther
}
