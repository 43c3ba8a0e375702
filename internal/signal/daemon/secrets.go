package daemon

import (
	"bytes"
	"fmt"
	"io"
	"os"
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
