package remote

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"

	"github.com/nats-io/nkeys"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/fsx"
)

const maxPEM = 4 << 20

// secret reads a secret from the variable or the file that is named for it. It
// returns "" if neither is. what is "token" or "password".
func (o *Opener) secret(what, variable, file string) (string, error) {
	if file != "" {
		file = o.path(file)
	}
	return o.Home.ReadSecret(what, variable, file)
}

// tlsConfig returns the TLS settings in c, or nil if it has none.
func (o *Opener) tlsConfig(c *config.Credentials) (*tls.Config, error) {
	if c.TLSCA == "" && c.TLSCert == "" {
		return nil, nil
	}
	settings := &tls.Config{MinVersion: tls.VersionTLS12}
	if c.TLSCA != "" {
		pem, err := fsx.ReadText(o.path(c.TLSCA), maxPEM)
		if err != nil {
			return nil, fmt.Errorf("tls_ca: %w", err)
		}
		settings.RootCAs = x509.NewCertPool()
		if !settings.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("tls_ca: %s holds no PEM certificate", o.path(c.TLSCA))
		}
	}
	if c.TLSCert != "" {
		pair, err := LoadKeyPair(o.path(c.TLSCert), o.path(c.TLSKey))
		if err != nil {
			return nil, fmt.Errorf("tls_cert and tls_key: %w", err)
		}
		settings.Certificates = []tls.Certificate{pair}
	}
	return settings, nil
}

// LoadKeyPair is tls.LoadX509KeyPair for files in any encoding that an editor saves.
func LoadKeyPair(certFile, keyFile string) (tls.Certificate, error) {
	cert, certErr := fsx.ReadText(certFile, maxPEM)
	key, keyErr := fsx.ReadText(keyFile, maxPEM)
	if err := cmp.Or(certErr, keyErr); err != nil {
		return tls.Certificate{}, err
	}
	return tls.X509KeyPair(cert, key)
}

// nkey returns the key in a seed or credentials file. key names the setting.
func (o *Opener) nkey(key, file string) (pair nkeys.KeyPair, err error) {
	content, err := fsx.ReadText(o.path(file), maxPEM)
	if err == nil {
		pair, err = nkeys.ParseDecoratedUserNKey(bytes.TrimSpace(content))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", key, err)
	}
	return pair, nil
}

// signer reads the file for each connection, so that it can be renewed.
func (o *Opener) signer(key, file string) func(nonce []byte) ([]byte, error) {
	return func(nonce []byte) ([]byte, error) {
		pair, err := o.nkey(key, file)
		if err != nil {
			return nil, err
		}
		defer pair.Wipe()
		return pair.Sign(nonce)
	}
}

// userJWT does the same for the other half of a credentials file.
func (o *Opener) userJWT(file string) func() (string, error) {
	return func() (string, error) {
		content, err := fsx.ReadText(o.path(file), maxPEM)
		if err != nil {
			return "", fmt.Errorf("creds_file: %w", err)
		}
		return nkeys.ParseDecoratedJWT(content)
	}
}
