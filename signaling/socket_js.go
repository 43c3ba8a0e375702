package signaling

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"syscall/js"

	"github.com/baton/baton/signaling/internal/wire"
)

// maxUnreadInBrowser is how many messages wait to be read, since a page cannot
// slow the sender down. One more ends the connection.
const maxUnreadInBrowser = 1024

// socket is the browser's WebSocket. The websocket package's wrapper is not used:
// its error callback can wait for a Close in progress, which hangs the page for good.
type socket struct {
	js       js.Value
	handlers map[string]js.Func
	unread   chan []byte

	ended context.Context // its cause is why the socket ended
	end   context.CancelCauseFunc
}

func dialSocket(ctx context.Context, _ *http.Client, url string, subprotocols []string) (_ *socket, err error) {
	defer func() {
		// The constructor throws at, say, a ws: URL on an https: page.
		if thrown := recover(); thrown != nil {
			err = fmt.Errorf("%v", thrown)
		}
	}()
	offered := make([]any, len(subprotocols))
	for i, subprotocol := range subprotocols {
		offered[i] = subprotocol
	}
	s := &socket{
		js:       js.Global().Get("WebSocket").New(url, offered),
		handlers: map[string]js.Func{},
		unread:   make(chan []byte, maxUnreadInBrowser),
	}
	s.ended, s.end = context.WithCancelCause(context.Background())
	opened := make(chan struct{})
	s.on("open", func(js.Value) { close(opened) })
	s.on("message", func(event js.Value) { s.received(event.Get("data")) })
	s.on("close", func(event js.Value) {
		s.end(fmt.Errorf("the WebSocket closed with code %d; the browser's console may say why", event.Get("code").Int()))
	})

	select {
	case <-opened:
		return s, nil
	case <-s.ended.Done():
	case <-ctx.Done():
		s.end(context.Cause(ctx))
	}
	s.hangUp()
	return nil, context.Cause(s.ended)
}

// on listens for an event. The page stands still until handle returns.
func (s *socket) on(event string, handle func(event js.Value)) {
	s.handlers[event] = js.FuncOf(func(_ js.Value, args []js.Value) any {
		handle(args[0])
		return nil
	})
	s.js.Call("addEventListener", event, s.handlers[event])
}

func (s *socket) received(data js.Value) {
	if s.ended.Err() != nil {
		return
	}
	if data.Type() != js.TypeString || len(data.String()) > wire.MaxServerMessage {
		s.end(errors.New("it sent a message that is too long, or not text"))
		return
	}
	select {
	case s.unread <- []byte(data.String()):
	default:
		s.end(errors.New("too many of its messages are unread"))
	}
}

// read returns the messages that came before the end, and then its cause.
func (s *socket) read() ([]byte, error) {
	select {
	case text := <-s.unread:
		return text, nil
	case <-s.ended.Done():
	}
	if len(s.unread) > 0 {
		return <-s.unread, nil
	}
	return nil, context.Cause(s.ended)
}

func (s *socket) write(text []byte) error {
	if s.ended.Err() != nil {
		return context.Cause(s.ended)
	}
	s.js.Call("send", string(text))
	return nil
}

// hangUp drops the socket without waiting for the other end.
func (s *socket) hangUp() {
	s.end(net.ErrClosed)
	for event, handler := range s.handlers {
		s.js.Call("removeEventListener", event, handler)
		handler.Release()
	}
	clear(s.handlers)
	s.js.Call("close")
}
