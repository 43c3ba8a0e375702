package mesh

import (
	"time"

	"github.com/baton/baton/transport"
)

// The signal server says who may be in the room, and memberlist who has died.
// But what a peer hears for itself outranks gossip, so a stale or false rumour
// never makes a member leave.

// introduce returns the peer that the server speaks of, or nil if there is no
// room for it.
func (m *Mesh) introduce(who transport.Peer, now time.Time) *peer {
	p := m.peers[who.Instance]
	if p == nil {
		if who.Instance == m.self.Instance || who.Name == m.self.Name || !m.makeRoom() {
			return nil
		}
		p = &peer{Peer: who, relaying: m.newRelayLimiter(senderRelayShare)}
		m.introductions++
		m.peers[who.Instance], p.number = p, m.introductions
	}
	p.onServer, p.expected, p.mentioned = true, true, now
	return p
}

func (m *Mesh) makeRoom() bool {
	if len(m.peers) < maxPeers {
		return true
	}
	var oldest *peer
	for _, p := range m.peers {
		if !p.member && !p.onServer && (oldest == nil || p.mentioned.Before(oldest.mentioned)) {
			oldest = p
		}
	}
	if oldest != nil {
		m.forget(oldest)
	}
	return oldest != nil
}

// admit makes a member of a peer that hears us, unless its name is in use.
func (m *Mesh) admit(p *peer, now time.Time) {
	if p.member || m.namesake(p, now) != nil {
		return
	}
	for _, earlier := range m.peers {
		if earlier.member && earlier.Name == p.Name {
			m.evict(earlier, "it restarted")
			m.dropLinksTo(earlier)
		}
	}
	p.meter.settle(false)
	p.member = true
	m.events.pushJoined(p.Peer)
	m.log.Debug("peer joined", "peer", p.Name)
	m.wakeJoin()
}

// namesake returns the member, if any, that is still using a peer's name. The
// server gives a name away when its holder's socket closes, even if it plays on.
func (m *Mesh) namesake(p *peer, now time.Time) *peer {
	for _, other := range m.peers {
		if other != p && other.member && other.Name == p.Name && now.Sub(other.confirmed) < quietAfter {
			return other
		}
	}
	return nil
}

func (m *Mesh) evict(p *peer, why string) {
	if p.member {
		p.member = false
		m.events.pushLeft(p.Peer)
		m.log.Debug("peer left", "peer", p.Name, "why", why)
	}
}

func (m *Mesh) farewell(p *peer) {
	m.evict(p, "it said goodbye")
	p.gone = true
	m.dropLinksTo(p)
	m.wakeJoin()
}

// judge draws the conclusions from a peer's silence.
func (m *Mesh) judge(p *peer, now time.Time) {
	silence := now.Sub(p.confirmed)
	switch {
	case silence > deadAfter && !m.listed[p.Instance]:
		m.evict(p, "memberlist has it dead")
	case silence > lostAfter:
		m.evict(p, "there is no path to it")
	}

	wait := patience
	if !m.server.connected {
		wait = patienceWithoutServer
	}
	if p.link != nil && p.linkSilence(now) > wait {
		m.dropLink(p.link)
	}
	// In a sparse room, one that is not linked may be playing all the same, and its key is needed.
	if !p.member && !p.onServer && (p.gone || m.wanted == nil && silence > wait && now.Sub(p.mentioned) > wait) {
		m.forget(p)
	}
}

func (m *Mesh) forget(p *peer) {
	m.dropLinksTo(p)
	delete(m.peers, p.Instance)
}

// carrier lets memberlist gossip over the links.
type carrier struct{ m *Mesh }

func (c carrier) Carry(to uint64, packet []byte) {
	c.m.locked(func(now time.Time) {
		if p := c.m.peers[to]; p != nil && p.member {
			p.addRider(frame{gossipFrame, packet}, now)
		}
	})
}

// Knows keeps a sparse room's list to the linked peers, since only they can be probed.
func (c carrier) Knows(id uint64) (known bool) {
	c.m.locked(func(time.Time) {
		p := c.m.peers[id]
		known = p != nil && (p.member || c.m.wanted == nil)
	})
	return known
}

func (c carrier) Listed(id uint64, alive bool) {
	c.m.locked(func(time.Time) {
		if alive {
			c.m.listed[id] = true
		} else {
			delete(c.m.listed, id)
		}
	})
}
