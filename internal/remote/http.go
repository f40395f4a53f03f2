package remote

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"net/http"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/home"
	httpsink "github.com/hookledger/hookledger/sinks/http"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/sinks/otlp"
)

func (o *Opener) openHTTP(_ context.Context, s *config.Sink) (Endpoint, error) {
	options, err := o.httpOptions(s)
	if err != nil {
		return Endpoint{}, err
	}
	sink, err := httpsink.New(s.URL.Reveal(), options)
	if err != nil {
		return Endpoint{}, err
	}
	return Endpoint{Sink: sink, close: func() { _ = sink.Close() }}, nil
}

func (o *Opener) openOTLP(_ context.Context, s *config.Sink) (Endpoint, error) {
	reach, err := o.httpOptions(s)
	if err != nil {
		return Endpoint{}, err
	}
	// A span may have started in an earlier run, so the sink looks into this home.
	ledger, err := jsonl.Open(o.Home.Dir, jsonl.Options{})
	if err != nil {
		return Endpoint{}, err
	}
	settings := o.Home.Load()
	sink, err := otlp.New(s.URL.Reveal()[len("otlp+"):], otlp.Options{
		Token: reach.Token, Header: reach.Header, TLS: reach.TLS, Insecure: reach.Insecure, Content: s.Content,
		History: func(ctx context.Context, agent, session string, visit func(*envelope.HookEventEnvelope) error) error {
			query := jsonl.Query{Agent: agent, Session: session, Original: true}
			return ledger.Events(ctx, query, func(e *envelope.HookEventEnvelope) error {
				if s.Content {
					applyPrivacy(settings, e)
				}
				return visit(e)
			})
		},
	})
	if err != nil {
		return Endpoint{}, err
	}
	return Endpoint{Sink: sink, close: func() { _ = sink.Close() }}, nil
}

// applyPrivacy takes from an earlier event what today's config would not let leave.
func applyPrivacy(c *home.Settings, e *envelope.HookEventEnvelope) {
	if c.Keep(e) != hookledger.CaptureFull {
		*e = e.MetadataOnly()
	}
	if redactor := c.Redactor(); redactor.HasPatterns() {
		redactor.Envelope(e)
	}
}

func (o *Opener) httpOptions(s *config.Sink) (httpsink.Options, error) {
	token, tokenErr := o.secret("token", s.TokenEnv, s.TokenFile)
	password, passwordErr := o.secret("password", s.PasswordEnv, s.PasswordFile)
	secure, tlsErr := o.tlsConfig(&s.Credentials)
	if err := cmp.Or(s.Check(), tokenErr, passwordErr, tlsErr); err != nil {
		return httpsink.Options{}, err
	}
	options := httpsink.Options{Header: http.Header{}, TLS: secure, Insecure: s.Insecure}
	switch {
	case s.NkeyFile+s.CredsFile != "":
		return options, errors.New("nkey_file and creds_file are for NATS; use token_env or token_file")
	case s.TokenHeader == "":
		options.Token = token
	case token == "":
		return options, errors.New("token_header needs token_env or token_file")
	default:
		options.Header.Set(s.TokenHeader, token)
	}
	if s.User != "" {
		options.Header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(s.User+":"+password)))
	}
	return options, nil
}
