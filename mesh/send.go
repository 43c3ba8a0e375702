package mesh

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/baton/baton/mesh/internal/rtc"
)

// transmit sends a message on a path, with a frame if one is given.
func (m *Mesh) transmit(p *peer, way *path, f frame, now time.Time) {
	m.transmitFlagged(p, way, 0, f, now)
}

func (m *Mesh) transmitFlagged(p *peer, way *path, bits flags, f frame, now time.Time) {
	if way.via == nil {
		if p.link != nil {
			m.outer = m.compose(m.outer[:0], rtc.MaxMessage, p, way, bits, f, now)
			p.link.conn.Send(m.outer, now.Sub(way.confirmed) > m.beatInterval()+outageSlack)
			if p.previous != nil {
				p.previous.conn.Send(m.outer, true)
			}
		}
		return
	}
	m.inner = m.compose(m.inner[:0], maxRelayed, p, way, bits, f, now)
	m.envelope = binary.BigEndian.AppendUint64(m.envelope[:0], p.Instance)
	m.envelope = m.keys.seal(m.envelope, m.inner, forMesh, p.Instance, p.key, now)
	m.transmit(way.via, &way.via.direct, frame{forwardFrame, m.envelope}, now)
}

// compose appends a message of at most limit bytes to out.
func (m *Mesh) compose(out []byte, limit int, p *peer, way *path, bits flags, f frame, now time.Time) []byte {
	if way.hears(now) && (p.member || m.namesake(p, now) == nil) {
		bits |= hearsYou
	}
	if p.member && !m.listed[p.Instance] {
		bits |= unlisted
	}
	if !m.wants(p) {
		bits |= unwanted
	}
	out = append(out, 0)
	if way == p.route(now) {
		bits |= wantsReply
		if messageOverhead+len(p.riders)+len(f.body) <= limit {
			out = append(out, p.riders...)
			p.riders = p.riders[:0]
		}
	}
	out[0] = byte(bits)
	way.sent, way.owed = now, false
	return f.appendTo(out)
}

// beat sends a message on every path to a peer that is due one.
func (m *Mesh) beat(p *peer, now time.Time) {
	route, usual := p.route(now), m.beatInterval()
	if len(p.riders) > 0 && now.Sub(p.ridersSince) >= usual {
		if route != nil {
			m.transmit(p, route, frame{}, now)
		}
		p.riders = p.riders[:0]
	}

	interval := usual
	if now.Sub(p.direct.heard) >= muteAfter {
		interval = probeInterval
	}
	if p.link != nil && now.Sub(p.direct.sent) >= interval {
		m.transmit(p, &p.direct, frame{}, now)
	}

	p.relayed = slices.DeleteFunc(p.relayed, func(way *path) bool {
		return now.Sub(way.sent) > forgetRelayAfter && now.Sub(way.heard) > forgetRelayAfter
	})
	for _, way := range p.relayed {
		if (way == route || way.owed) && now.Sub(way.sent) >= usual {
			m.transmit(p, way, frame{}, now)
		}
	}
}
