package daemon

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"fmt"
	"log/slog"
	"os"
	"sync"
)

// certificate serves a TLS certificate from files, and follows their renewal.
type certificate struct {
	certFile, keyFile string
	log               *slog.Logger

	mu        sync.Mutex
	current   *tls.Certificate
	cert, key []byte // the files as current was read from them
	failing   bool
}

func loadCertificate(certFile, keyFile string, log *slog.Logger) (*certificate, error) {
	c := &certificate{certFile: certFile, keyFile: keyFile, log: log}
	if err := c.refresh(); err != nil {
		return nil, fmt.Errorf("load the TLS certificate: %w", err)
	}
	return c, nil
}

func (c *certificate) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	old := c.current
	err := c.refresh()
	switch {
	case err != nil && !c.failing:
		c.log.Warn("keeping the old TLS certificate", "error", err)
	case c.current != old:
		c.log.Info("loaded a new TLS certificate", "expires", c.current.Leaf.NotAfter)
	}
	c.failing = err != nil
	return c.current, nil
}

// refresh loads the files if either has changed. It goes by their content, since
// tools that deploy files may keep or fix their times. Reading them costs less
// than the handshake does.
func (c *certificate) refresh() error {
	cert, certErr := os.ReadFile(c.certFile)
	key, keyErr := os.ReadFile(c.keyFile)
	if err := cmp.Or(certErr, keyErr); err != nil {
		return err
	}
	if c.current != nil && bytes.Equal(cert, c.cert) && bytes.Equal(key, c.key) {
		return nil
	}
	pair, err := tls.X509KeyPair(cert, key)
	if err == nil {
		c.current, c.cert, c.key = &pair, cert, key
	}
	return err
}
