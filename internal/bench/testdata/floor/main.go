// Floor links the shell parser, which the hook cannot do without, and exits.
package main

import (
	"os"

	"mvdan.cc/sh/v3/syntax"
)

func main() {
	if len(os.Args) > 1 { // never, but the linker cannot know
		_, _ = syntax.NewParser().Parse(os.Stdin, "")
	}
}
