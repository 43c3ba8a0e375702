package mesh

import (
	"time"

	"golang.org/x/time/rate"

	"github.com/baton/baton/mesh/internal/rtc"
	"github.com/baton/baton/transport"
)

// peer is what we know of somebody whom the signal server has introduced.
type peer struct {
	transport.Peer
	key *pairKey

	onServer bool // The server has it in the room at present.
	member   bool // The game has been given its Joined, and not yet its Left.
	gone     bool // It has said goodbye.
	// confirmed is when it last showed, on any path, that it hears us, and
	// mentioned is when the server last spoke of it.
	confirmed, mentioned time.Time

	// link is open. attempt is not yet, and will replace it.
	link, attempt *link
	// previous also carries what is sent, until link proves open at the other end too.
	previous *link
	// running also counts the links that are retired or still closing.
	running int
	dialing
	acquaintance
	// knowsLean is set by the first lean link. An earlier release never offers one,
	// so it is no use asking it to.
	knowsLean bool
	reached   stage
	// fault is the first error of WebRTC itself in making a link.
	fault error

	direct path
	// relayed are the paths through third peers that were tried or used lately,
	// and relay is the one last chosen.
	relayed []*path
	relay   *path
	// sought is when a relay was last looked for, and asked the last one asked.
	sought time.Time
	asked  uint64

	// riders are frames that wait, since ridersSince, for a message to ride on.
	riders      []byte
	ridersSince time.Time

	// relaying limits what is passed on from it.
	relaying *rate.Limiter
	meter    meter
}

// path is one way to a peer, and its health as seen from end to end.
type path struct {
	via *peer // nil for the peer's own link

	sent, heard time.Time
	// confirmed is when a message last had hearsYou, and hearsUs whether the
	// latest did.
	confirmed time.Time
	hearsUs   bool
	// owed is set while the peer waits for a reply on this path.
	owed bool
}

func (w *path) hears(now time.Time) bool { return now.Sub(w.heard) < quietAfter }
func (w *path) works(now time.Time) bool { return w.hearsUs && w.hears(now) }

// route returns the path that datagrams take, or nil if there is none.
func (p *peer) route(now time.Time) *path {
	if p.link != nil && p.direct.works(now) {
		return &p.direct
	}
	if relay := p.workingRelay(now); relay != nil {
		return relay
	}
	// Through a short outage, datagrams keep coming, so that the first one after it
	// is fresh.
	if p.relay != nil && p.relay.heard.After(p.direct.heard) && now.Sub(p.relay.heard) < muteAfter {
		return p.relay
	}
	if p.link != nil && now.Sub(p.direct.heard) < muteAfter {
		return &p.direct
	}
	return nil
}

func (p *peer) workingRelay(now time.Time) *path {
	if p.relay != nil && p.relay.works(now) {
		return p.relay
	}
	for _, way := range p.relayed {
		if way.works(now) {
			p.relay = way
			return way
		}
	}
	return nil
}

func (p *peer) pathVia(relay *peer) *path {
	for _, way := range p.relayed {
		if way.via == relay {
			return way
		}
	}
	way := &path{via: relay}
	p.relayed = append(p.relayed, way)
	return way
}

// firstHop returns the peer on whose link a path starts.
func (p *peer) firstHop(way *path) *peer {
	if way != nil && way.via != nil {
		return way.via
	}
	return p
}

// overhead returns what a datagram costs on a path beyond its length.
func (p *peer) overhead(way *path) int {
	hop, overhead := p.firstHop(way), messageOverhead
	if hop != p {
		overhead += relayOverhead
	}
	return overhead + hop.icePath().Headers()
}

// icePath returns the path of the peer's link, or a direct one if there is no link.
func (p *peer) icePath() rtc.Path {
	if p.link == nil {
		return rtc.Path{}
	}
	return p.link.conn.Path()
}

// addRider queues a frame for the next message that has room for it.
func (p *peer) addRider(f frame, now time.Time) {
	if len(p.riders)+messageOverhead+len(f.body) > maxRiders {
		return
	}
	if len(p.riders) == 0 {
		p.ridersSince = now
	}
	p.riders = f.appendTo(p.riders)
}
