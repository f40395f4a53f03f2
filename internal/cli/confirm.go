package cli

import (
	"bufio"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"
)

// confirm asks a question on the terminal. With no terminal, the answer is no.
func (a *app) confirm(question string) bool {
	if !a.canAsk() {
		return false
	}
	answer, _ := a.ask(question + " [y/N]") // no answer is no
	return isYes(answer)
}

func isYes(answer string) bool {
	return strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes")
}

// ask reads one line from the terminal, and reports false at the end of the input.
func (a *app) ask(question string) (answer string, ok bool) {
	_ = a.stdout.Flush() // Run reports a failure
	fmt.Fprintf(a.stderr, "%s ", question)
	answer, err := bufio.NewReader(a.stdin).ReadString('\n') // a terminal gives a line at a time
	if err != nil {
		fmt.Fprintln(a.stderr) // no Enter has ended the line
	}
	return strings.TrimSpace(answer), err == nil
}

func (a *app) canAsk() bool {
	in, ok := a.stdin.(*os.File)
	return ok && term.IsTerminal(int(in.Fd()))
}
