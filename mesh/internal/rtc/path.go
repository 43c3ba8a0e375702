package rtc

// Path describes the addresses that ICE has chosen.
type Path struct {
	// OwnTURN and TheirTURN say whose TURN allocation is in use.
	OwnTURN, TheirTURN bool
	// TURNTransport is how this end reaches its allocation: "udp", "tcp", "tls" or
	// "dtls". It is empty if there is none, or if the browser does not say.
	TURNTransport string
	IPv6          bool
}

// ThroughTURN reports whether either end's allocation is in use.
func (p Path) ThroughTURN() bool { return p.OwnTURN || p.TheirTURN }

// Headers returns the bytes that a message costs on the wire beyond its length,
// with its share of SCTP's acks, of which there is one for every two messages.
func (p Path) Headers() int {
	packet := ipv4Header + udpHeader + dtlsOverhead + sctpHeader
	if p.IPv6 {
		packet += ipv6Header - ipv4Header
	}
	if p.OwnTURN {
		packet += turnChannelHeader
	}
	switch p.TURNTransport {
	case "tcp":
		packet += tcpHeader - udpHeader
	case "tls":
		packet += tcpHeader - udpHeader + tlsOverhead
	}
	return packet + dataChunkHeader + (packet+ackChunk+1)/2
}
