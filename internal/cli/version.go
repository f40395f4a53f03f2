package cli

import (
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/envelope"
)

const module = "github.com/hookledger/hookledger"

// release is set by the linker, in the programs of a release archive.
var release string

// version returns this module's version, also inside a program built on it.
func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == module && m.Version != "" && m.Version != "(devel)" {
				return m.Version
			}
		}
	}
	return "devel"
}

func (a *app) versionCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "version", Short: "Print the version", Example: "  hookledger version"}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		if *asJSON {
			return a.printJSON(versionRow{version(), envelope.SchemaVersion, runtime.Version(), runtime.GOOS, runtime.GOARCH})
		}
		a.say("hookledger %s (envelope %d, %s, %s)", version(), envelope.SchemaVersion, runtime.Version(), runtime.GOOS+"/"+runtime.GOARCH)
		return nil
	}
	return cmd
}

type versionRow struct {
	Version       string `json:"version"`
	SchemaVersion int    `json:"schema_version"`
	Go            string `json:"go"`
	OS            string `json:"os"`
	Arch          string `json:"arch"`
}
