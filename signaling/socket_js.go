package signaling

import (
	"context"
	"net/http"

	"github.com/coder/websocket"
)

// The websocket package abandons a socket with close codes that browsers
// reject, which leaves it open. So it never gets a context that can end, and
// hangUp does the closing.

func dialSocket(ctx context.Context, _ *http.Client, url string, subprotocols []string) (*websocket.Conn, error) {
	type outcome struct {
		socket *websocket.Conn
		err    error
	}
	done := make(chan outcome)
	go func() {
		socket, _, err := websocket.Dial(context.Background(), url, &websocket.DialOptions{Subprotocols: subprotocols})
		select {
		case done <- outcome{socket, err}:
		case <-ctx.Done():
			if err == nil {
				hangUp(socket)
			}
		}
	}()
	select {
	case result := <-done:
		return result.socket, result.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// hangUp drops a socket without waiting for the other end.
func hangUp(socket *websocket.Conn) {
	go socket.Close(websocket.StatusNormalClosure, "")
}
