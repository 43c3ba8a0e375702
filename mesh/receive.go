package mesh

import (
	"time"

	"github.com/baton/baton/mesh/internal/rtc"
	"github.com/baton/baton/transport"
)

// receive handles a message from a peer's own link, and keeps it.
func (m *Mesh) receive(from *peer, message []byte, now time.Time) {
	if len(message) == 0 || len(message) > rtc.MaxMessage || from.gone {
		return
	}
	m.hear(from, &from.direct, flags(message[0]), now)
	m.dispatch(from, message[1:], now)
	if !from.member {
		return
	}
	for f := range framesIn(message[1:]) {
		switch f.kind {
		case forwardFrame:
			// Only one, or a message of many would have its headers multiplied at our expense.
			m.forward(from, f.body, now)
			return
		case relayedFrame:
			m.receiveRelayed(from, f.body, now)
		}
	}
}

// hear notes what a message says about the path that it came by.
func (m *Mesh) hear(from *peer, way *path, bits flags, now time.Time) {
	resumed := !way.hears(now)
	way.heard, way.hearsUs = now, bits&hearsYou != 0
	way.owed = way.owed || bits&wantsReply != 0
	from.indifferent = bits&unwanted != 0
	from.sparse = from.sparse || from.indifferent
	if !from.member && !m.needsLink(from, now) && from.indifferent {
		return // a straggler from a link that has ended
	}
	if way.hearsUs {
		way.confirmed, from.confirmed = now, now
		m.admit(from, now)
	}
	if bits&unlisted != 0 && from.member {
		m.gossip.Announce(from.Instance)
	}
	if resumed {
		// The other end learns in one round trip, not one beat, that the path is back.
		m.transmit(from, way, frame{}, now)
	}
}

// dispatch handles the frames that mean the same whichever way they came.
func (m *Mesh) dispatch(from *peer, frames []byte, now time.Time) {
	for f := range framesIn(frames) {
		switch {
		case f.kind == goodbyeFrame:
			m.farewell(from)
		case !from.member:
		case f.kind == datagramFrame && len(f.body) <= transport.MaxDatagram:
			m.events.pushDatagram(from.Peer, f.body, now)
		case f.kind == gossipFrame:
			m.gossip.Deliver(f.body)
		case f.kind == signalFrame:
			m.receiveSignal(from, f.body, throughPeers, now)
		}
	}
}
