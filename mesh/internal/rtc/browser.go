//go:build js

package rtc

import "github.com/pion/webrtc/v4"

// dtlsNonce is that of AES-GCM, which the browser may choose.
const dtlsNonce = 8

// keepAliveBytes is a STUN request and the answer to the other end's.
const keepAliveBytes = 128 + 92

func newPeerConnection(config Config) (*webrtc.PeerConnection, error) {
	return webrtc.NewPeerConnection(webrtc.Configuration{ICEServers: config.ICEServers})
}

func closePeerConnection(pc *webrtc.PeerConnection) error { return pc.Close() }

func selectedPair(pc *webrtc.PeerConnection) *webrtc.ICECandidatePair {
	// Not every browser has these calls, and syscall/js reports that by panicking.
	defer func() { _ = recover() }()
	pair, _ := pc.SCTP().Transport().ICETransport().GetSelectedCandidatePair() // nil until there is one
	return pair
}

func prepareChannel(_ *webrtc.PeerConnection, channel *webrtc.DataChannel, closed func()) {
	channel.JSValue().Set("binaryType", "arraybuffer") // Blobs are slow to read.
	channel.OnClose(closed)
}

// releaseChannel frees the channel's callbacks, which closing the connection does not.
func releaseChannel(channel *webrtc.DataChannel) { _ = channel.Close() }

// A page cannot see its sockets, so the bytes on the wire are estimated.
func (c *Conn) countMessage(size int) { c.config.Sent.Add(uint64(size + c.Path().Headers())) }
func (c *Conn) countKeepAlive()       { c.config.Sent.Add(keepAliveBytes) }
