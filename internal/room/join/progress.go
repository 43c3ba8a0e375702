package join

import (
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/presence"
)

// download is the large messages that a peer has announced.
type download struct {
	bytes int
	// before is what the link had received when the first was announced.
	before uint64
}

// TakeIncoming notes that a large part of the world is on its way.
func (j *Join) TakeIncoming(p *presence.Peer, m packet.Incoming) {
	d := &j.links.Of(p).download
	if d.bytes == 0 {
		d.before = p.Link.Stats().BytesReceived
	}
	d.bytes += m.Bytes
}

// Download estimates how much of the large messages has come, from what their links have carried.
func (j *Join) Download() (got, total int) {
	const payloadShare = 0.88 // the rest of a full packet is headers
	for _, p := range j.donors {
		if p.Link != nil {
			d := j.links.Of(p).download
			got, total = got+min(int(payloadShare*float64(p.Link.Stats().BytesReceived-d.before)), d.bytes), total+d.bytes
		}
	}
	return got, total
}
