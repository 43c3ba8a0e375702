//go:build unix

package main

import (
	"os/signal"
	"syscall"
)

// surviveBrokenPipe turns a closed standard output into an error, so that the
// peer still leaves its room cleanly.
func surviveBrokenPipe() { signal.Ignore(syscall.SIGPIPE) }
