package mesh

import (
	"encoding/binary"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/baton/baton/transport"
)

func TestEventQueueStaysBoundedAndInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var q eventQueue
		var now time.Time
		var serial uint32
		peers := rapid.SampledFrom([]transport.Peer{{Name: "a"}, {Name: "b"}, {Name: "c"}})
		member, seen := map[transport.Peer]bool{}, map[transport.Peer]bool{}
		newestPushed, newestSeen := map[transport.Peer]uint32{}, map[transport.Peer]uint32{}
		pop := func(count int) {
			for ; count > 0 && q.len() > 0; count-- {
				e, _ := q.pop(now)
				if seen[e.Peer] == (e.Kind == transport.Joined) {
					t.Fatalf("event %d for %s, whose membership is %v", e.Kind, e.Peer.Name, seen[e.Peer])
				}
				seen[e.Peer] = e.Kind != transport.Left
				if e.Kind == transport.Received {
					n := binary.BigEndian.Uint32(e.Data)
					if n <= newestSeen[e.Peer] {
						t.Fatalf("datagram %d came after %d", n, newestSeen[e.Peer])
					}
					newestSeen[e.Peer] = n
				}
			}
		}
		counts := rapid.SampledFrom([]int{1, 2, 7, maxUnread + 1, maxUnreadChanges + 1})
		t.Repeat(map[string]func(*rapid.T){
			"flap": func(t *rapid.T) {
				p := peers.Draw(t, "peer")
				for range counts.Draw(t, "times") {
					if member[p] = !member[p]; member[p] {
						q.pushJoined(p)
					} else {
						q.pushLeft(p)
						delete(newestPushed, p)
					}
				}
			},
			"flood": func(t *rapid.T) {
				p := peers.Draw(t, "peer")
				for n := counts.Draw(t, "datagrams"); n > 0 && member[p]; n-- {
					serial++
					newestPushed[p] = serial
					q.pushDatagram(p, binary.BigEndian.AppendUint32(nil, serial), now)
				}
			},
			"poll": func(t *rapid.T) { pop(counts.Draw(t, "events")) },
			"": func(t *rapid.T) {
				if q.len() > 3*(maxUnread+2)+maxUnreadChanges {
					t.Fatalf("%d events wait", q.len())
				}
			},
		})
		pop(q.len())
		for p := range member {
			if seen[p] != member[p] || newestSeen[p] < newestPushed[p] {
				t.Fatalf("the latest news of %s was lost", p.Name)
			}
		}
	})
}
