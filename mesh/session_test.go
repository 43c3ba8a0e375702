//go:build !js

package mesh

import (
	"bytes"
	"crypto/rand"
	"testing"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/mesh/internal/fakenet"
	"github.com/baton/baton/scene"
	"github.com/baton/baton/transport"
)

// The fake network loses any packet over 1,280 bytes, so the message arrives only
// if its parts still fit when they are wrapped for the relay.
func TestSessionsThatNeverConnectAgreeAndPassALargeMessage(t *testing.T) {
	inLab(t, wifi, func(l *lab) {
		world := &scene.Scene{Bodies: []scene.Body{
			scene.Floor("floor", 400), scene.Car("a").At(-10, 1, 0), scene.Car("b").At(10, 1, 0),
		}}
		hosts := map[string]*fakenet.Host{"a": l.NewHost(), "b": l.NewHost(), "relay": l.NewHost()}
		l.Cut(hosts["a"], hosts["b"])
		rooms := map[string]*baton.Session{}
		var received []byte
		play := func(span time.Duration) {
			for start := time.Now(); time.Since(start) < span; time.Sleep(time.Second / 60) {
				for _, room := range rooms {
					for _, event := range room.Update(time.Now()) {
						if event.Kind == baton.Message {
							received = event.Data
						}
					}
				}
			}
		}
		must := func(err error) {
			l.Helper()
			if err != nil {
				l.Fatal(err)
			}
		}
		for _, name := range []string{"relay", "a", "b"} {
			m, err := Join(l.Context(), l.url(), Options{Name: name, HTTPClient: l.httpClient(hosts[name]), network: hosts[name]})
			must(err)
			room, err := baton.NewSession(m, baton.Config{Scene: world})
			must(err)
			l.later(func() { room.Close() })
			rooms[name] = room
			play(3 * time.Second)
		}

		sent := make([]byte, baton.MaxMessage)
		rand.Read(sent)
		must(rooms["a"].Send("b", sent))
		must(rooms["a"].Enter("a"))
		must(rooms["b"].Enter("b"))
		play(8 * time.Second)
		if !bytes.Equal(received, sent) {
			l.Errorf("%d bytes came of %d", len(received), len(sent))
		}
		for name, room := range rooms {
			for _, car := range []string{"a", "b"} {
				if owner := room.Object(car).Owner(); owner != car {
					l.Errorf("%s has %s's car with %q", name, car, owner)
				}
			}
		}
		if link := rooms["a"].Stats().Links[0]; link.Peer != "b" || link.Path != transport.ThroughPeer || link.Via != "relay" {
			l.Errorf("a's link is %+v", link)
		}
	})
}
