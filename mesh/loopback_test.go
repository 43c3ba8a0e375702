//go:build !js

package mesh

import (
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/baton/baton/signaling/server"
)

func TestRealSocketsAndCloseLeavesNoGoroutine(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	signal, err := server.Listen("127.0.0.1:0", server.Config{})
	if err != nil {
		t.Fatal(err)
	}
	defer signal.Close()

	var players []*player
	for _, name := range []string{"a", "b", "c"} {
		m, err := Join(t.Context(), signal.URL("yard"), Options{Name: name, Loopback: true})
		if err != nil {
			t.Fatal(err)
		}
		p := newPlayer(t, m)
		defer p.quit()
		players = append(players, p)
	}
	within(t, time.Minute, "all play", playing(players...))
	within(t, time.Minute, "memberlist has everyone", func() bool { return everyPair(players, (*player).lists) })
}
