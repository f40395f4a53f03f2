package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/pelletier/go-toml/v2"
	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/home"
)

func (a *app) configCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "config",
		Short: "Show or check the settings",
		Long: `Show or check the settings. They are in config.toml in the home, which you edit yourself.
The file is optional. config show prints every setting in the form that it takes.`,
		Example: `  hookledger config show
  hookledger config check`,
	}
	cmd.AddCommand(a.configShowCommand(), a.configCheckCommand())
	return cmd
}

func (a *app) configShowCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "show",
		Short:   "Print the settings in effect, including the defaults",
		Example: "  hookledger config show",
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		h, err := a.findHome()
		if err != nil {
			return err
		}
		_, paused := h.Paused(a.now())
		if *asJSON {
			return errors.Join(h.Err, a.printJSON(configRow{h.Dir, h.origin(), paused, h.Config}))
		}
		text, err := toml.Marshal(h.Config)
		a.say("# %s", h.ConfigPath())
		if h.origin() != "" {
			a.say("# This home's origin is %s.", h.origin())
		}
		if paused {
			a.say("# Capture is paused; hookledger resume ends that.")
		}
		a.say("%s", text)
		return errors.Join(h.Err, err)
	}
	return cmd
}

func (a *app) configCheckCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "check",
		Short:   "Check config.toml, and this repository's .hookledger.toml",
		Example: "  hookledger config check",
		RunE: func(*cobra.Command, []string) error {
			h, err := a.openHomeToWrite()
			if err != nil {
				return err
			}
			for _, warning := range h.Warnings {
				a.note("%s", warning)
			}
			if len(h.Warnings) > 0 {
				return fmt.Errorf("this version ignores %s; hookledger config show lists the known ones", plural(len(h.Warnings), "key"))
			}
			if _, err := os.Stat(h.ConfigPath()); err == nil {
				a.say("%s: ok", h.ConfigPath())
			} else {
				a.say("%s: not there, so the defaults apply", h.ConfigPath())
			}
			for _, path := range home.RepoFiles(here()) {
				if _, err := config.LoadRepo(path); err != nil {
					return err
				}
				a.say("%s: ok", path)
			}
			return nil
		},
	}
}

type configRow struct {
	Home   string `json:"home"`
	Origin string `json:"origin,omitempty"`
	Paused bool   `json:"paused"`
	*config.Config
}
