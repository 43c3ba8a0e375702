package mesh

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/baton/baton/mesh/internal/rtc"
)

// link is one WebRTC connection to a peer. It is first the peer's attempt, then
// its link, and when a newer one opens it is retired. Links are never restarted
// in place, so the old one can still come back while the new one is being made.
type link struct {
	mesh *Mesh
	peer *peer
	conn *rtc.Conn

	number uint32
	// carriedBy is the way that its signals go.
	carriedBy signalWay
	// iceEdition is the edition of the ICE servers that it was made with.
	iceEdition int
	// lean is set if it was made with only the TURN servers that the last link
	// needed, and moreTURN if either end has others. It may hold allocations.
	lean, moreTURN bool
	allocations    int
	// answered is set once the peer's description has come, and candidates counts
	// its addresses.
	answered   bool
	candidates int
	// expires is when an attempt fails or a retired link closes.
	started, answeredAt, opened, expires time.Time

	// unsent is what the next tick will signal.
	unsent signal
}

// startLink begins an attempt, in place of any other.
func (m *Mesh) startLink(p *peer, number uint32, lean bool, way signalWay, now time.Time) {
	if p.attempt != nil {
		m.dropLink(p.attempt)
	}
	l := &link{mesh: m, peer: p, number: number, carriedBy: way, iceEdition: m.server.iceEdition, started: now}
	l.expires = now.Add(answerTimeout + p.retryPause())
	ice := m.server.ice
	if lean {
		p.knowsLean = true
		ice = ice.lean(p.icePath())
	}
	l.lean, l.allocations, l.moreTURN = lean, ice.allocations(), ice.allocations() < m.server.ice.allocations()
	l.conn = rtc.New(rtc.Config{
		Offers:     m.offersTo(p),
		Loopback:   m.options.Loopback,
		ICEServers: ice.servers(),
		Logger:     m.log.With("peer", p.Name),
		Network:    m.options.network,
		Sent:       &p.meter.wire,
	}, l)
	p.attempt, m.links[l] = l, true
	p.running++
	m.running.Go(func() {
		l.conn.Run()
		m.locked(func(time.Time) { p.running-- })
	})
}

func (m *Mesh) tendLink(l *link, now time.Time) {
	switch {
	case l != l.peer.link && l.overdue(now):
		m.loseLink(l, now)
	case l.unsent.SDP != "" || len(l.unsent.Candidates) > 0:
		l.unsent.Attempt, l.unsent.Lean, l.unsent.MoreTURN = l.number, l.lean, l.moreTURN
		m.sendSignal(l.peer, l.unsent, l.carriedBy, now)
		l.unsent = signal{}
	}
}

// overdue reports whether an attempt has failed, or a retired link should close.
func (l *link) overdue(now time.Time) bool {
	// Nobody waits for a working link's successor, and starting over would only add
	// to the load of a peer that is slow.
	if p := l.peer; l == p.attempt && p.link != nil && p.linkSilence(now) <= rebuildAfter {
		return now.Sub(l.started) > replaceTimeout
	}
	return now.After(l.expires) || l.stalled(now)
}

// stalled reports whether it is time to give an offer up, and try again with TURN.
func (l *link) stalled(now time.Time) bool {
	p := l.peer
	return l == p.attempt && l.mesh.offersTo(p) && l.answered && l.moreTURN && !p.icePath().ThroughTURN() &&
		!l.conn.FoundPath() && now.Sub(l.answeredAt) > directTimeout
}

// expiring reports whether the link's TURN allocation will die with the old
// credentials that made it.
func (l *link) expiring() bool {
	return l.conn.Path().OwnTURN && l.iceEdition != l.mesh.server.iceEdition
}

// wasteful reports whether the link holds TURN allocations that its path does not need.
func (l *link) wasteful(now time.Time) bool {
	return l.peer.knowsLean && l.allocations > 0 && now.Sub(l.opened) > trimAfter &&
		l.allocations > l.mesh.server.ice.lean(l.conn.Path()).allocations()
}

// loseLink drops a link that has ended by itself.
func (m *Mesh) loseLink(l *link, now time.Time) {
	if p := l.peer; l == p.attempt {
		p.attemptFailed(l, now)
		m.log.Debug("could not make a link", "peer", p.Name, "answered", l.answered)
	} else if l == p.link {
		// Most likely the peer is leaving, and an offer would be wasted.
		p.nextAttempt = now.Add(retryStep)
	}
	m.dropLink(l)
}

func (m *Mesh) dropLink(l *link) {
	if p := l.peer; l == p.attempt {
		p.attempt = nil
	} else if l == p.link {
		p.link, p.direct = nil, path{}
	} else if l == p.previous {
		p.previous = nil
	}
	delete(m.links, l)
	l.conn.Close()
}

func (m *Mesh) dropLinksTo(p *peer) {
	for l := range m.links {
		if l.peer == p {
			m.dropLink(l)
		}
	}
}

// linkSilence returns how long the peer's link has not worked.
func (p *peer) linkSilence(now time.Time) time.Duration {
	return min(now.Sub(p.direct.confirmed), now.Sub(p.link.opened))
}

// handle runs one of the rtc.Handler methods below, unless the link was dropped.
func (l *link) handle(do func(now time.Time)) {
	l.mesh.mu.Lock()
	defer l.mesh.mu.Unlock()
	if l.mesh.links[l] {
		do(time.Now())
	}
}

func (l *link) Described(sdp string) {
	l.handle(func(time.Time) { l.unsent.SDP = sdp })
}

func (l *link) Found(candidate string) {
	l.handle(func(time.Time) { l.unsent.Candidates = append(l.unsent.Candidates, candidate) })
}

func (l *link) Received(message []byte) {
	l.handle(func(now time.Time) {
		if l == l.peer.link {
			l.peer.previous = nil
		}
		l.mesh.receive(l.peer, message, now)
	})
}

func (l *link) Opened() {
	l.handle(func(now time.Time) {
		p := l.peer
		if l != p.attempt {
			return
		}
		if p.link != nil {
			p.link.expires = now.Add(retireAfter)
		}
		l.opened, p.previous, p.link, p.attempt = now, p.link, l, nil
		p.indifferent, p.askedUntil = false, time.Time{}
		p.reached, p.dialing = opened, dialing{lastOffer: p.lastOffer}
		l.mesh.log.Debug("link opened", "peer", p.Name, "after", now.Sub(l.started), "path", l.conn.Path())
		// The handshake has just shown that we hear the peer.
		p.direct.heard = now
		l.mesh.transmit(p, &p.direct, frame{}, now)
	})
}

func (l *link) Failed(err error) {
	l.handle(func(now time.Time) {
		level := slog.LevelDebug
		if !errors.Is(err, rtc.ErrLost) && l.peer.fault == nil {
			level, l.peer.fault = slog.LevelWarn, err
		}
		l.mesh.log.Log(context.Background(), level, "a link failed", "peer", l.peer.Name, "error", err)
		l.mesh.loseLink(l, now)
	})
}
