//go:build !linux

package browsertest

import (
	"errors"
	"os/exec"
)

var errNotLinux = errors.New("only Linux has them")

func startIsolated(*exec.Cmd) error { return errNotLinux }
func raiseLoopback() error          { return errNotLinux }
