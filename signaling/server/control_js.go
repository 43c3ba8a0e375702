package server

import "github.com/coder/websocket"

// onControlFrame only lets a program that imports this package build for js,
// where no WebSocket can be accepted.
func onControlFrame(*websocket.AcceptOptions, func() bool) {}
