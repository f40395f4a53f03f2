package veto

import (
	"strings"

	"github.com/hookledger/hookledger/veto/internal/argv"
)

// windowsArgs are the arguments of a command of PowerShell or cmd.
type windowsArgs struct {
	paths, destinations                   []argv.Word
	recursive, appends, dryRun, hasFilter bool
}

// windowsCommand reads the file commands of PowerShell and cmd, and Unix's rmdir, which has the name of one.
func (a *analysis) windowsCommand(words []argv.Word) {
	args := a.readWindowsArgs(words)
	if args.dryRun || len(args.paths) == 0 {
		return
	}
	switch program := strings.ToLower(a.step.Program); program {
	case "remove-item", "ri", "del", "erase", "rd", "rmdir":
		searchesNames := args.recursive && (program == "del" || program == "erase") // in every folder
		isPartial := args.hasFilter || searchesNames
		e := effect{action: Delete, recursive: args.recursive || args.hasFilter, onLink: true, partial: isPartial}
		e.lossless = !e.recursive && (program == "rd" || program == "rmdir") // they take only empty folders
		a.touch(e, args.paths...)
	case "move-item", "move", "copy-item", "copy":
		if t, ok := a.readTransfer(argv.Args{Operands: append(args.paths, args.destinations...)}); ok {
			t.moves, t.recursive = strings.HasPrefix(program, "move"), args.recursive
			a.transfer(t)
		}
	case "clear-content":
		a.overwrite(args.paths...)
	case "set-content", "out-file":
		if args.appends {
			a.touch(effect{action: Write}, args.paths[0])
		} else {
			a.overwrite(args.paths[0])
		}
	}
}

func (a *analysis) readWindowsArgs(words []argv.Word) (args windowsArgs) {
	for i := 0; i < len(words); i++ {
		option, _, _ := strings.Cut(strings.ToLower(string(words[i])), ":")
		abbreviates := func(name string) bool { return len(option) > 1 && strings.HasPrefix(name, option) }
		letter, hasSlash := strings.CutPrefix(strings.Replace(option, "//", "/", 1), "/") // Git Bash needs two
		isSwitch := hasSlash && len(letter) == 1
		switch {
		case !isSwitch && !strings.HasPrefix(option, "-"):
			args.paths = append(args.paths, a.windowsPaths(words[i])...)
		case strings.HasSuffix(option, "/s") || abbreviates("-recurse"):
			args.recursive = true
		case abbreviates("-append"):
			args.appends = true
		case abbreviates("-whatif"):
			args.dryRun = true
		case abbreviates("-force") || i == len(words)-1:
		case abbreviates("-destination"):
			i++
			args.destinations = a.windowsPaths(words[i])
		case abbreviates("-include") || abbreviates("-exclude") || abbreviates("-filter"):
			i++
			args.hasFilter = true
		case abbreviates("-value"), abbreviates("-encoding"), abbreviates("-erroraction"), option == "-ea":
			i++
		}
	}
	return args
}

// windowsPaths expands a list of paths, with its wildcards and its names for the home folder.
func (a *analysis) windowsPaths(list argv.Word) (paths []argv.Word) {
	for path := range strings.SplitSeq(string(list), ",") {
		first, _, _ := strings.Cut(path, "/")
		if first == "~" || strings.EqualFold(first, "%USERPROFILE%") || strings.EqualFold(first, argv.Dynamic+":USERPROFILE") {
			path = a.site.Home + path[len(first):]
		}
		if strings.ContainsAny(path, "*?") {
			paths = append(paths, a.step.Glob(argv.Word(path))...)
		} else if path != "" {
			paths = append(paths, argv.Word(path))
		}
	}
	return paths
}
