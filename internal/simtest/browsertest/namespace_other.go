//go:build !linux

package browsertest

import (
	"errors"
	"os/exec"
)

func startIsolated(*exec.Cmd) error { return errors.New("only Linux has them") }
