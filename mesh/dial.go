package mesh

import (
	"encoding/json"
	"time"

	"github.com/baton/baton/mesh/internal/rtc"
)

// signal is what two peers tell each other in order to make a link.
type signal struct {
	Version int `json:"v"`
	// Key is the sender's public key. Only one that came through the server counts.
	Key []byte `json:"key,omitempty"`
	// Attempt is the number of the offer that SDP and Candidates belong to.
	Attempt    uint32   `json:"attempt,omitempty"`
	SDP        string   `json:"sdp,omitempty"`
	Candidates []string `json:"candidates,omitempty"`
	// Renew asks the peer that offers for a new link.
	Renew bool `json:"renew,omitempty"`
	// Hello asks for the receiver's key, and Dial asks it for a first link. Only a
	// sparse room needs them.
	Hello bool `json:"hello,omitempty"`
	Dial  bool `json:"dial,omitempty"`
	// Lean says that the attempt is made with only the TURN servers that the last
	// link needed, and MoreTURN that the sender has left others out.
	Lean     bool `json:"lean,omitempty"`
	MoreTURN bool `json:"moreTURN,omitempty"`
}

type signalWay uint8

const (
	throughServer signalWay = iota
	throughPeers
)

// dialing is the state of the attempts at a link to one peer.
type dialing struct {
	// lastOffer is the number of the newest offer from the peer.
	lastOffer   uint32
	failures    int
	nextAttempt time.Time
	// distrustServer is set when the last offer through the server went unanswered.
	distrustServer bool
	// renewalAsked is set when the peer has asked for a new link.
	renewalAsked bool
	// needsTURN is set when an attempt was answered, but did not open.
	needsTURN bool
}

func (d *dialing) retryPause() time.Duration {
	return min(time.Duration(d.failures)*retryStep, maxRetryPause)
}

func (d *dialing) attemptFailed(l *link, now time.Time) {
	if turnIsNext := l.answered && l.moreTURN && !d.needsTURN; !turnIsNext {
		d.failures++
	}
	d.nextAttempt = now.Add(d.retryPause())
	d.needsTURN = d.needsTURN || l.answered
	d.distrustServer = !l.answered && l.carriedBy == throughServer
}

// offersTo reports whether we make the offers. Only one of a pair ever does, so
// offers cannot cross.
func (m *Mesh) offersTo(p *peer) bool { return m.self.Instance < p.Instance }

// redial starts on a new link if the peer needs one.
func (m *Mesh) redial(p *peer, now time.Time) {
	if m.leaving || p.gone || p.attempt != nil || p.running >= maxLinksPerPeer || now.Before(p.nextAttempt) {
		return
	}
	if !m.needsLink(p, now) {
		return
	}
	broken := p.link == nil || p.linkSilence(now) > rebuildAfter
	outdated := p.link != nil && (p.link.expiring() || p.link.wasteful(now))
	if !outdated && !broken && !p.renewalAsked {
		return
	}

	way := throughServer
	if p.member && p.route(now) != nil && (!p.onServer || p.distrustServer) {
		way = throughPeers
	} else if !p.onServer {
		return
	}
	if m.offersTo(p) {
		m.attempts++
		lean := !broken || !p.needsTURN && !p.icePath().ThroughTURN()
		m.startLink(p, m.attempts, lean, way, now)
	} else if outdated {
		m.sendSignal(p, signal{Renew: true}, way, now)
		p.nextAttempt = now.Add(openTimeout)
	} else if broken {
		m.askForLink(p, way, now)
	}
}

// redialNow forgets past failures, when the peer or we have just reached the
// server, perhaps from a new address.
func (m *Mesh) redialNow(p *peer, now time.Time) {
	if p.attempt != nil && m.offersTo(p) && (!p.attempt.answered || now.Sub(p.attempt.started) > answerTimeout) {
		m.dropLink(p.attempt)
	}
	p.failures, p.nextAttempt, p.distrustServer = 0, now, false
	m.redial(p, now)
}

func (m *Mesh) sendSignal(to *peer, s signal, way signalWay, now time.Time) {
	if way == throughServer {
		s.Key, to.keySent = m.keys.public(), now
		m.sendThroughServer(to.Peer, s.encode())
		return
	}
	// A description and each candidate fit a message only by themselves.
	parts := []signal{s}
	parts[0].Candidates = nil
	for _, candidate := range s.Candidates {
		parts = append(parts, signal{Attempt: s.Attempt, Lean: s.Lean, Candidates: []string{candidate}})
	}
	for _, part := range parts {
		if body, route := part.encode(), to.route(now); route != nil && len(body) <= maxRelayed-messageOverhead {
			m.transmit(to, route, frame{signalFrame, body}, now)
		}
	}
}

func (s signal) encode() []byte {
	s.Version = protocolVersion
	encoded, _ := json.Marshal(s) // Numbers and strings always encode.
	return encoded
}

func (m *Mesh) receiveSignal(from *peer, payload []byte, way signalWay, now time.Time) {
	var s signal
	if err := json.Unmarshal(payload, &s); err != nil {
		m.log.Debug("ignoring a malformed signal", "peer", from.Name, "error", err)
		return
	}
	if m.leaving || from.gone {
		return
	}
	if s.Version != protocolVersion {
		if from.reached < otherVersion {
			from.reached = otherVersion
			m.log.Warn("a peer runs another version of the protocol", "peer", from.Name, "theirs", s.Version, "ours", protocolVersion)
			m.sendSignal(from, signal{}, way, now)
		}
		return
	}
	if way == throughServer && from.key == nil {
		key, err := m.keys.agree(s.Key)
		if err != nil {
			m.log.Debug("ignoring a signal with a bad key", "peer", from.Name, "error", err)
			return
		}
		from.key = key
	}

	m.takeWishes(from, s, way, now)
	if m.offersTo(from) {
		from.renewalAsked = from.renewalAsked || s.Renew
	} else if s.Attempt > from.lastOffer && from.running < maxLinksPerPeer {
		// Whichever part of an offer comes first starts the attempt.
		from.lastOffer = s.Attempt
		m.startLink(from, s.Attempt, s.Lean, way, now)
	}
	if l := from.attempt; l != nil && l.number == s.Attempt {
		l.apply(s, now)
	}
}

func (l *link) apply(s signal, now time.Time) {
	if s.SDP != "" && !l.answered {
		l.answered, l.expires = true, now.Add(openTimeout)
		l.answeredAt, l.moreTURN = now, l.moreTURN || l.lean && s.MoreTURN
		l.peer.reached = max(l.peer.reached, described)
		l.conn.SetDescription(s.SDP)
	}
	for _, candidate := range s.Candidates {
		if l.candidates++; l.candidates <= rtc.MaxCandidates {
			l.conn.AddCandidate(candidate)
		}
	}
}
