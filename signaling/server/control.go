//go:build !js

package server

import (
	"context"

	"github.com/coder/websocket"
)

// onControlFrame has allow called for each ping and pong. A ping is answered if it returns true.
func onControlFrame(options *websocket.AcceptOptions, allow func() bool) {
	options.OnPingReceived = func(context.Context, []byte) bool { return allow() }
	options.OnPongReceived = func(context.Context, []byte) { allow() }
}
