package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/internal/gateway"
)

func (a *app) tokenCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "token",
		Short: "Create, list and revoke the tokens that serve accepts",
		Long:  "Manage the tokens that serve accepts. A change takes effect at once, with no restart.",
		Example: `  hookledger token create dev > dev.token
  hookledger token list
  hookledger token revoke dev`,
	}
	cmd.AddCommand(a.tokenCreateCommand(), a.tokenListCommand(), a.tokenRevokeCommand())
	return cmd
}

func (a *app) openTokens() (*gateway.TokenStore, error) {
	h, err := a.openHome() // a broken config must not keep a token from being revoked
	if err != nil {
		return nil, err
	}
	return gateway.OpenTokens(h.Dir), nil
}

func (a *app) tokenCreateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "create USER",
		Short: "Print a new token for a user",
		Long: `Print a new token for a user. Only its hash is kept, so it cannot be shown again.

Rights:
  write     send hooks and events to the server, as this user
  read      read everyone's events, and the metrics
  metrics   read only the metrics
  nats      use --nats-listen: read the whole stream, and publish to it as anyone`,
		Example: `  hookledger token create dev > dev.token
  hookledger token create lead --rights write,read
  hookledger token create prometheus --rights metrics`,
		Args: oneArg("the name of the user that the token is for"),
	}
	names := cmd.Flags().StringSlice("rights", []string{string(gateway.WriteRight)}, "the token's `RIGHTS`, from those above")
	complete(cmd, "rights", rightNames(gateway.Rights())...)
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		rights, err := parseRights(*names)
		err = errors.Join(err, gateway.CheckUser(args[0]))
		if err != nil {
			return usageError(cmd, err)
		}
		store, err := a.openTokens()
		if err != nil {
			return err
		}
		t, secret, err := store.Create(cmd.Context(), args[0], rights, a.now())
		if err != nil {
			return err
		}
		if *asJSON {
			return a.printJSON(newTokenRow{t, secret})
		}
		a.say("%s", secret)
		a.note("created token %s for %s (%s); it cannot be shown again", t.ID, t.User, strings.Join(rightNames(rights), ", "))
		return nil
	}
	return cmd
}

func rightNames(rights []gateway.Right) (names []string) {
	for _, right := range rights {
		names = append(names, string(right))
	}
	return names
}

func parseRights(names []string) ([]gateway.Right, error) {
	known := rightNames(gateway.Rights())
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, unknownName("right", name, known)
		}
	}
	if len(names) == 0 {
		return nil, errors.New("--rights cannot be empty")
	}
	return slices.DeleteFunc(gateway.Rights(), func(r gateway.Right) bool { return !slices.Contains(names, string(r)) }), nil
}

func (a *app) tokenListCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the tokens, including revoked ones",
		Example: "  hookledger token list",
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		store, err := a.openTokens()
		if err != nil {
			return err
		}
		tokens, err := store.List()
		if err == nil && len(tokens) == 0 {
			a.note("there are no tokens yet; hookledger token create USER makes one")
		}
		minute := func(t time.Time) string {
			if t.IsZero() {
				return "-"
			}
			return a.minute(t)
		}
		table := a.newTable("ID", "USER", "RIGHTS", "CREATED", "REVOKED")
		for _, t := range tokens {
			if *asJSON {
				err = errors.Join(err, a.printJSON(t))
			} else {
				table.add(t.ID, t.User, strings.Join(rightNames(t.Rights), ","), minute(t.CreatedAt), minute(t.RevokedAt))
			}
		}
		return errors.Join(err, table.flush())
	}
	return cmd
}

func (a *app) tokenRevokeCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "revoke ID|TOKEN|USER",
		Short: "Revoke one token, or all of a user's",
		Example: `  hookledger token revoke 3f9a01c2
  hookledger token revoke dev`,
		Args: oneArg("a token, its id or its user"),
		RunE: func(cmd *cobra.Command, args []string) error {
			store, err := a.openTokens()
			if err != nil {
				return err
			}
			var revoked []gateway.Token
			if all, listErr := store.List(); listErr == nil && len(all) == 0 {
				err = gateway.ErrUnknownToken // without the lock, which would make a home
			} else {
				revoked, err = store.Revoke(cmd.Context(), args[0], a.now())
			}
			if errors.Is(err, gateway.ErrUnknownToken) { // it may be a secret, so it is not quoted
				return errors.New("there is no such token or user; hookledger token list shows them")
			} else if err != nil {
				return fmt.Errorf("%w; nothing was revoked", err)
			}
			for _, t := range revoked {
				a.say("revoked token %s of %s", t.ID, t.User)
			}
			if len(revoked) == 0 {
				a.say("that was revoked already")
			}
			return nil
		},
	}
}

type newTokenRow struct {
	gateway.Token
	Secret string `json:"token"`
}
