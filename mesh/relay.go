package mesh

import (
	"cmp"
	"encoding/binary"
	"time"

	"golang.org/x/time/rate"
)

// A relay is found by trying it. Nobody advertises whom they reach, so a healthy
// room spends nothing on routing, and a relay that lies or drops is never used.

// seekRelay asks a few members to pass a probe to a peer that has gone quiet.
func (m *Mesh) seekRelay(p *peer, now time.Time) {
	if p.key == nil || p.gone || !m.needsLink(p, now) || p.direct.hearsUs && now.Sub(p.direct.heard) < m.beatInterval()+seekSlack {
		return
	}
	if relay := p.workingRelay(now); relay != nil && relay == p.route(now) {
		return
	}
	interval := probeInterval
	if !p.member && now.Sub(p.mentioned) > lostAfter {
		interval = slowSeekInterval
	}
	if now.Sub(p.sought) < interval {
		return
	}
	var first *peer
	for range relaysAtOnce {
		relay := m.nextRelay(p, now)
		if relay == nil || relay == first {
			return
		}
		first, p.asked, p.sought = relay, relay.Instance, now
		m.transmitFlagged(p, p.pathVia(relay), wantsReply, frame{}, now)
	}
}

// nextRelay goes round the members with working links in the order of their
// instances, which is random.
func (m *Mesh) nextRelay(p *peer, now time.Time) *peer {
	var next *peer
	for _, relay := range m.peers {
		if relay == p || !relay.member || relay.link == nil || !relay.direct.works(now) {
			continue
		}
		if next == nil || relay.Instance-p.asked-1 < next.Instance-p.asked-1 {
			next = relay
		}
	}
	return next
}

// newRelayLimiter returns a bucket of bytes for a share of Options.RelayLimit.
func (m *Mesh) newRelayLimiter(share float64) *rate.Limiter {
	bytesPerSecond := share * float64(cmp.Or(m.options.RelayLimit, defaultRelayLimit)) * 1000 / 8
	return rate.NewLimiter(rate.Limit(bytesPerSecond), int(min(max(bytesPerSecond*relayBurst.Seconds(), minRelayBurst), 1<<30)))
}

// forward passes a sealed message from one member to another. It only uses the
// receiver's own link, so a message never takes more than two hops.
func (m *Mesh) forward(from *peer, envelope []byte, now time.Time) {
	if len(envelope) < instanceSize {
		return
	}
	to := m.peers[binary.BigEndian.Uint64(envelope)]
	if to == nil || to == from || !to.member || now.Sub(to.direct.heard) >= muteAfter {
		return
	}
	cost := len(envelope) + to.overhead(&to.direct)
	if from.relaying.TokensAt(now) < float64(cost) || m.relaying.TokensAt(now) < float64(cost) {
		return
	}
	from.relaying.AllowN(now, cost)
	m.relaying.AllowN(now, cost)
	binary.BigEndian.PutUint64(envelope, from.Instance)
	m.transmit(to, &to.direct, frame{relayedFrame, envelope}, now)
}

// receiveRelayed opens a message that a relay says is from a third peer.
func (m *Mesh) receiveRelayed(relay *peer, envelope []byte, now time.Time) {
	if len(envelope) < instanceSize {
		return
	}
	from := m.peers[binary.BigEndian.Uint64(envelope)]
	if from == nil || from == relay || from.key == nil || from.gone {
		return
	}
	message, fresh := m.keys.open(envelope[instanceSize:], forMesh, from.Instance, from.key)
	if message == nil {
		return
	}
	// A replay must not keep a dead peer or path alive.
	if fresh {
		m.hear(from, from.pathVia(relay), flags(message[0]), now)
	}
	m.dispatch(from, message[1:], now)
}
