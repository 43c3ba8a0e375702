//go:build !linux

package netns

import (
	"errors"
	"os/exec"
)

var errNotLinux = errors.New("only Linux has network namespaces")

func startIsolated(*exec.Cmd) error                 { return errNotLinux }
func startGroup(*exec.Cmd) (kill func(), err error) { return nil, errNotLinux }
