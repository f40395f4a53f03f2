package adapters

import "strings"

// A Terminal says how a person opens a host in a terminal.
type Terminal struct {
	// Program is the name of the host's command.
	Program string
	// Resume are the arguments that reopen the session {id}. One with {profile}
	// is left out for a session that has none. Without them, none can be reopened.
	Resume []string
	// Start are the arguments that begin a session with the prompt {prompt}.
	Start []string
}

// ResumeCommand returns the command that reopens a session, or nil if the host has none.
func (t *Terminal) ResumeCommand(id, profile string) []string {
	if t == nil || t.Resume == nil {
		return nil
	}
	command := []string{t.Program}
	values := strings.NewReplacer("{id}", id, "{profile}", profile)
	for _, arg := range t.Resume {
		if profile != "" || !strings.Contains(arg, "{profile}") {
			command = append(command, values.Replace(arg))
		}
	}
	return command
}

// StartCommand returns the command that begins a session with a prompt, or nil if the host has none.
func (t *Terminal) StartCommand(prompt string) []string {
	if t == nil || t.Start == nil {
		return nil
	}
	command := []string{t.Program}
	for _, arg := range t.Start {
		command = append(command, strings.Replace(arg, "{prompt}", prompt, 1))
	}
	return command
}
