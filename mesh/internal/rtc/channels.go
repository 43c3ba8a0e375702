package rtc

import "github.com/pion/webrtc/v4"

// channels are the two unordered data channels of a connection.
//
// Nobody wants a retransmitted datagram, but giving one up costs more: until the
// other end knows, pion answers every ack with a FORWARD-TSN, which draws another
// ack. So the usual channel retransmits often enough that it seldom gives up. What
// is sent into an outage must not come back as a burst of stale data, and so takes
// a channel that never retransmits.
type channels struct {
	usual, inOutage *webrtc.DataChannel
}

const usualRetransmits = 3

func (c *channels) buffered() uint64 { return c.usual.BufferedAmount() + c.inOutage.BufferedAmount() }

func (c *Conn) makeChannels(pc *webrtc.PeerConnection) (made *channels, err error) {
	made = &channels{}
	if made.usual, err = c.makeChannel(pc, 0, usualRetransmits); err != nil {
		return nil, err
	}
	if made.inOutage, err = c.makeChannel(pc, 1, 0); err != nil {
		return nil, err
	}
	// They open in the order in which they were made.
	made.inOutage.OnOpen(func() { offer(c.opened, struct{}{}) })
	return made, nil
}

// makeChannel makes a channel that both ends know of in advance, which saves a round trip.
func (c *Conn) makeChannel(pc *webrtc.PeerConnection, id, retransmits uint16) (*webrtc.DataChannel, error) {
	channel, err := pc.CreateDataChannel("baton", &webrtc.DataChannelInit{
		Ordered: new(false), MaxRetransmits: &retransmits, Negotiated: new(true), ID: &id,
	})
	if err != nil {
		return nil, err
	}
	prepareChannel(pc, channel, func() { offer(c.failures, errClosedByPeer) })
	channel.OnMessage(func(m webrtc.DataChannelMessage) { c.handler.Received(m.Data) })
	return channel, nil
}
