package adapters

import (
	"strings"

	"github.com/hookledger/hookledger/normalize"
)

// A Terminal says how a person opens a host in a terminal.
type Terminal struct {
	// Program is the name of the host's command.
	Program string
	// Resume are the arguments that reopen the session {id}. One with {profile}
	// is left out for a session that has none. Without them, none can be reopened.
	Resume []string
	// Key is for a host that reopens a session by another name than its id. It says
	// where a hook's payload has that name, which then stands for {id} in Resume.
	Key normalize.Sources
	// Start are the arguments that begin a session with the prompt {prompt}. Here {id} is a new name.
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
func (t *Terminal) StartCommand(newID, prompt string) []string {
	if t == nil || t.Start == nil {
		return nil
	}
	command := []string{t.Program}
	values := strings.NewReplacer("{id}", newID, "{prompt}", prompt)
	for _, arg := range t.Start {
		command = append(command, values.Replace(arg))
	}
	return command
}
