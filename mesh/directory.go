package mesh

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/baton/baton/transport"
)

// In a large room, a session wants links to only some peers. The mesh still agrees
// on a key with every one, so that the session can seal what others forward.

// wishes are the links that this peer wants for its own sake.
type wishes struct {
	// wanted is nil for everybody.
	wanted map[uint64]bool
	// Until the game has decided, by Want or by polling without it, a newcomer to a
	// large room tries a few sponsors, and others from sponsorsUntil.
	decided       bool
	sponsorsUntil time.Time
	introductions uint64
}

// acquaintance is what a peer has to do with this one's wishes.
type acquaintance struct {
	number uint64 // in the order of introduction
	// expected says that the server had it in the room when last heard.
	expected bool
	// sparse says that it does not link to everybody by itself.
	sparse bool
	// indifferent says that it does not want the link that there is.
	indifferent bool
	askedUntil  time.Time // for a link
	// When it was last sent this peer's key, and last asked for a link.
	keySent, dialSent time.Time
	neededAt          time.Time
}

// directory is a Mesh as a transport.Directory.
type directory struct{ m *Mesh }

// Directory lets a session choose the links.
func (m *Mesh) Directory() transport.Directory { return directory{m} }

func (d directory) AppendMembers(peers []transport.Peer) []transport.Peer {
	m, start := d.m, len(peers)
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, p := range m.peers {
		if (p.expected || p.member) && !p.gone {
			peers = append(peers, p.Peer)
		}
	}
	slices.SortFunc(peers[start:], func(a, b transport.Peer) int {
		return cmp.Compare(m.peers[a.Instance].number, m.peers[b.Instance].number)
	})
	return peers
}

func (d directory) Want(peers []transport.Peer) {
	var wanted map[uint64]bool
	if peers != nil {
		wanted = make(map[uint64]bool, len(peers))
	}
	for _, p := range peers {
		wanted[p.Instance] = true
	}
	d.m.locked(func(time.Time) { d.m.wanted, d.m.decided = wanted, true })
}

func (d directory) Seal(out []byte, to transport.Peer, message []byte) (sealed []byte) {
	d.m.locked(func(now time.Time) {
		if p := d.m.peers[to.Instance]; p != nil && p.key != nil {
			sealed = d.m.keys.seal(out, message, forGame, to.Instance, p.key, now)
		}
	})
	return sealed
}

func (d directory) Open(from transport.Peer, sealed []byte) (message []byte) {
	d.m.locked(func(time.Time) {
		if p := d.m.peers[from.Instance]; p != nil && p.key != nil {
			message, _ = d.m.keys.open(sealed, forGame, from.Instance, p.key)
		}
	})
	return message
}

func (m *Mesh) wants(p *peer) bool { return m.wanted == nil || m.wanted[p.Instance] }

// needsLink reports whether either end wants a link.
func (m *Mesh) needsLink(p *peer, now time.Time) bool {
	return m.wants(p) || now.Before(p.askedUntil) || p.member && !p.indifferent
}

// chooseSponsors keeps a newcomer from dialling all of a large room, before it is
// known whether the game wants that.
func (m *Mesh) chooseSponsors(present []transport.Peer, now time.Time) {
	if m.decided || len(present) < largeRoom || m.events.len() > 0 {
		return
	}
	m.wanted, m.sponsorsUntil = map[uint64]bool{}, now.Add(answerTimeout)
	for _, i := range rand.Perm(len(present))[:sponsors] {
		m.wanted[present[i].Instance] = true
	}
}

func (m *Mesh) replaceSponsors(now time.Time) {
	if m.decided || m.wanted == nil || now.Before(m.sponsorsUntil) {
		return
	}
	var present []transport.Peer
	for _, p := range m.peers {
		if p.onServer {
			present = append(present, p.Peer)
		}
	}
	if len(present) < largeRoom {
		m.wanted = nil
	}
	m.chooseSponsors(present, now)
}

// tendWishes exchanges keys with a peer that will get no offer, and ends a link
// that neither end wants.
func (m *Mesh) tendWishes(p *peer, now time.Time) {
	if m.needsLink(p, now) {
		p.neededAt = now
		return
	}
	if p.key == nil && p.onServer && p.reached != otherVersion && now.Sub(p.keySent) > answerTimeout {
		m.sendSignal(p, signal{Hello: true}, throughServer, now)
	}
	if (p.member || p.link != nil) && p.indifferent && now.Sub(p.neededAt) > hangUpAfter {
		m.evict(p, "neither end wants the link")
		m.dropLinksTo(p)
		p.relayed, p.relay, p.riders = nil, nil, nil
	}
}

// askForLink has the peer that makes the offers make one, if it would not by itself.
func (m *Mesh) askForLink(p *peer, way signalWay, now time.Time) {
	if m.wants(p) && (m.wanted != nil || p.sparse) && now.Sub(p.dialSent) > askAgainAfter {
		p.dialSent = now
		m.sendSignal(p, signal{Dial: true}, way, now)
	}
}

// takeWishes takes what a signal says about keys and links.
func (m *Mesh) takeWishes(from *peer, s signal, way signalWay, now time.Time) {
	from.sparse = from.sparse || s.Hello
	if s.Hello && way == throughServer && now.Sub(from.keySent) > askAgainAfter {
		m.sendSignal(from, signal{}, way, now)
	}
	if s.Dial {
		from.askedUntil = now.Add(answerTimeout)
		m.redial(from, now)
	}
}

// beatInterval returns the longest pause on a path in use.
func (m *Mesh) beatInterval() time.Duration {
	if m.wanted != nil {
		return sparseBeatInterval
	}
	return beatInterval
}
