package daemon

import (
	"bytes"
	"crypto/tls"
	"fmt"
	"io"
	"log/slog"
	"os"
	"sync"
	"time"
)

// ReadSecret returns a file's content without the white space around it, or nil
// if the path is empty.
func ReadSecret(path string) ([]byte, error) {
	if path == "" {
		return nil, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("read the secret: %w", err)
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxSecretFile+1))
	secret := bytes.TrimSpace(content)
	switch {
	case err != nil:
		return nil, fmt.Errorf("read the secret: %w", err)
	case len(content) > maxSecretFile:
		return nil, fmt.Errorf("the secret file %s is over %d bytes", path, maxSecretFile)
	case len(secret) == 0:
		return nil, fmt.Errorf("the secret file %s is empty", path)
	}
	return secret, nil
}

// certificate serves a TLS certificate from files, and follows their renewal.
type certificate struct {
	certFile, keyFile string
	log               *slog.Logger

	mu      sync.Mutex
	current *tls.Certificate
	loaded  [2]time.Time // the files' times when current was read
	failing bool
}

func tlsConfig(certFile, keyFile string, log *slog.Logger) (*tls.Config, error) {
	c := &certificate{certFile: certFile, keyFile: keyFile, log: log}
	if err := c.refresh(); err != nil {
		return nil, fmt.Errorf("load the TLS certificate: %w", err)
	}
	return &tls.Config{GetCertificate: c.get}, nil
}

func (c *certificate) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	err := c.refresh()
	if err != nil && !c.failing {
		c.log.Warn("keeping the old TLS certificate", "error", err)
	}
	c.failing = err != nil
	return c.current, nil
}

// refresh loads the files if either has changed since they were loaded. A
// failure is tried again, since mending a file's owner does not change its time.
func (c *certificate) refresh() error {
	modified := [2]time.Time{modTime(c.certFile), modTime(c.keyFile)}
	if c.current != nil && modified == c.loaded {
		return nil
	}
	pair, err := tls.LoadX509KeyPair(c.certFile, c.keyFile)
	if err == nil {
		c.current, c.loaded = &pair, modified
	}
	return err
}

func modTime(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}
