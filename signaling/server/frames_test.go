package server

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/baton/baton/signaling"
)

// sendFrames joins, writes bytes as they are, and returns what the server sent
// in the next second.
func (s *site) sendFrames(frames string) []byte {
	conn := s.connect()
	defer conn.Close()
	fmt.Fprintf(conn, "GET /yard HTTP/1.1\r\nHost: signal.test\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"+
		"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Protocol: %s\r\n\r\n",
		strings.Join(helloFrom("raw").Subprotocols(), ", "))
	reader := bufio.NewReader(conn)
	must(reader.Peek(1))
	go io.WriteString(conn, frames) //nolint:errcheck // The server may hang up first.
	must(0, conn.SetReadDeadline(time.Now().Add(time.Second)))
	answer, _ := io.ReadAll(reader)
	return answer
}

func TestFramesThatAreNoMessageHaveARateToo(t *testing.T) {
	const empty = "\x80\x00\x00\x00\x00" // no payload, and a mask of zeros
	const ping, pong, start, fragment = "\x89" + empty, "\x8a" + empty, "\x01" + empty, "\x00" + empty
	for what, c := range map[string]struct {
		frames  string
		refused bool
	}{
		"a proxy's pings": {strings.Repeat(ping+pong, 50), false},
		"pings":           {strings.Repeat(ping, 1000), true},
		"pongs":           {strings.Repeat(pong, 1000), true},
		"empty fragments": {start + strings.Repeat(fragment, 50_000), true},
		"changes":         {strings.Repeat("\x81\x90\x00\x00\x00\x00"+`{"type":"alter"}`, 11), true},
	} {
		synctest.Test(t, func(t *testing.T) {
			s := newSite(t, Config{Limits: Limits{MessagesPerSecond: 10}})
			a := s.join("yard", "a")
			answer := s.sendFrames(c.frames)
			refused, pongs := bytes.Contains(answer, []byte(`"code":"rate"`)), bytes.Count(answer, []byte("\x8a\x00"))
			if refused != c.refused || pongs > 100 || !refused && pongs != 50 || a.ended() != nil {
				t.Errorf("%s: refused %v after %d pongs; %d counted", what, refused, pongs, s.Stats().Refusals[signaling.ErrRate])
			}
		})
	}
}
