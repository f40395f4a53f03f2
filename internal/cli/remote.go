package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/remote"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

// remoteFlags say how to get into a server that is named on the command line.
// None takes a secret itself, which the process list would show.
type remoteFlags struct {
	config.Credentials
	stream string
}

const remoteHelp = `For a server that is under [[sinks]] in config.toml, give its URL or its name, and those
credentials are used. For any other server, give the credentials with the flags.`

func (f *remoteFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.stream, "stream", "", "the JetStream stream's `NAME`, if it cannot be found by its subjects")
	flags.StringVar(&f.TokenEnv, "token-env", "", "the environment `VARIABLE` that holds a token")
	flags.StringVar(&f.TokenFile, "token-file", "", "the `FILE` that holds a token")
	flags.StringVar(&f.User, "auth-user", "", "the `NAME` to log in to the server with")
	flags.StringVar(&f.PasswordEnv, "password-env", "", "the environment `VARIABLE` that holds that user's password")
	flags.StringVar(&f.PasswordFile, "password-file", "", "the `FILE` that holds that user's password")
	flags.StringVar(&f.NkeyFile, "nkey-file", "", "the `FILE` that holds an nkey's seed")
	flags.StringVar(&f.CredsFile, "creds-file", "", "a NATS credentials `FILE`")
	flags.StringVar(&f.TLSCA, "tls-ca", "", "the `FILE` of the authority that signed the server's certificate")
	flags.StringVar(&f.TLSCert, "tls-cert", "", "the `FILE` of this client's certificate")
	flags.StringVar(&f.TLSKey, "tls-key", "", "the `FILE` of that certificate's key")
}

// check refuses an unknown kind of URL, and flags that contradict each other or
// that no end would use. An empty address is the local ledger.
func (f *remoteFlags) check(a *app, h *openedHome, addresses ...string) error {
	var server, stream bool
	for _, address := range addresses {
		opener, sink := f.resolve(a, h, address)
		if strings.EqualFold(address, "file://") { // as with an unset variable after it
			return errors.New("file:// names no file")
		}
		scheme := sink.URL.Scheme()
		if scheme == "" || scheme == "file" {
			continue
		}
		if err := opener.Check(sink.URL); err != nil {
			return err
		}
		server = true
		stream = stream || sink.URL.IsNATS() || a.Sinks[scheme] != nil
	}
	switch {
	case !server && f.Credentials != (config.Credentials{}):
		return errors.New("the flags for credentials are for a server, and neither end is one")
	case !stream && f.stream+f.NkeyFile+f.CredsFile != "":
		return errors.New("--stream, --nkey-file and --creds-file are for NATS, and neither end is that")
	case f.User == "" && f.PasswordEnv+f.PasswordFile != "":
		return errors.New("a password needs --auth-user")
	}
	return f.Check()
}

// resolve returns the settings for an address, and what opens it.
func (f *remoteFlags) resolve(a *app, h *openedHome, address string) (*remote.Opener, *config.Sink) {
	opener := &remote.Opener{Home: h.Home, Ledger: jsonl.Options{Damaged: a.reportDamage}, Custom: a.Sinks}
	sink := config.Sink{URL: config.NewURL(address), Credentials: f.Credentials}
	for _, known := range h.Sinks {
		named := known.Name != "" && known.Name == address
		if !named && (known.URL.String() != sink.URL.String() || sink.URL.Scheme() == "file") {
			continue
		}
		// What the command line says of credentials replaces all that the config does.
		if sink.Credentials == (config.Credentials{}) && (named || sink.URL.Reveal() == sink.URL.String()) {
			sink, opener.Dir = known, h.Dir
		} else {
			sink.Stream = known.Stream
			if named {
				sink.URL = known.URL
			}
		}
		break
	}
	if f.stream != "" {
		sink.Stream.Name = f.stream
	}
	return opener, &sink
}

var errNoSource = errors.New("only receives events, and cannot be read")

// openSource opens an endpoint that must be there to be read.
func openSource(ctx context.Context, opener *remote.Opener, sink *config.Sink) (remote.Endpoint, error) {
	from, err := opener.Open(ctx, sink)
	if err != nil {
		return from, err
	}
	needed := from.Path
	if from.Ledger != nil {
		needed = filepath.Join(needed, "sessions")
	}
	if from.Source == nil {
		err = fmt.Errorf("%s %w", sink.URL, errNoSource)
	} else if _, statErr := os.Stat(needed); needed != "" && statErr != nil {
		err = errors.New(from.Path + " is neither a file of events nor a hookledger home")
	}
	if err != nil {
		from.Close()
	}
	return from, err
}
