//go:build !js

package rtc

import (
	"context"
	"net"
	"strings"
	"time"

	"github.com/pion/dtls/v3"
	"github.com/pion/ice/v4"
	"github.com/pion/interceptor"
	"github.com/pion/transport/v5/stdnet"
	"github.com/pion/webrtc/v4"
)

// dtlsNonce is what DTLS sends of its nonce. ChaCha20 is preferred because it sends
// none, which is a twelfth of a message's headers.
const dtlsNonce = 0

// Check reports why no connection could be made here, if that is so.
func Check() error { return nil }

// CheckICEServer reports whether a well-formed server would stop a connection from
// being made, which with pion none does.
func CheckICEServer(webrtc.ICEServer) error { return nil }

func newPeerConnection(life context.Context, config Config) (*webrtc.PeerConnection, error) {
	network := config.Network
	if network == nil {
		// Each connection lists the interfaces anew, so it follows a change of address.
		machine, err := stdnet.NewNet()
		if err != nil {
			return nil, err
		}
		network = machineNet{machine, life}
	}
	settings := webrtc.SettingEngine{LoggerFactory: pionLogs{config.Logger}}
	settings.SetNet(meteredNet{network, config.Sent})
	settings.DisableCloseByDTLS(true) // Run does the closing.
	settings.SetDTLSCipherSuites(dtls.TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256, dtls.TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256)
	tuneICE(&settings, config.Loopback)

	// ICE has already proved the other end's address, which is all that DTLS's
	// cookie exchange is for, and SNAP moves SCTP's handshake into the offer.
	// Together they save three round trips.
	settings.SetDTLSInsecureSkipHelloVerify(true)
	settings.SetDTLSRetransmissionInterval(150 * time.Millisecond)
	settings.EnableSctpSnap(true)

	// SCTP's congestion control would queue stale messages after an outage. The
	// session's own budget and backoff do its job.
	settings.SetSCTPMinCwnd(4 << 20)
	settings.SetSCTPMaxReceiveBufferSize(4 << 20)
	settings.SetSCTPRTOMax(time.Second)
	settings.SetSCTPMaxMessageSize(MaxMessage)

	api := webrtc.NewAPI(
		webrtc.WithSettingEngine(settings),
		webrtc.WithMediaEngine(&webrtc.MediaEngine{}),
		webrtc.WithInterceptorRegistry(&interceptor.Registry{}),
	)
	return api.NewPeerConnection(webrtc.Configuration{ICEServers: config.ICEServers})
}

func tuneICE(settings *webrtc.SettingEngine, loopback bool) {
	settings.SetICEMulticastDNSMode(ice.MulticastDNSModeDisabled)
	settings.SetIncludeLoopbackCandidate(true)
	settings.SetNetworkTypes([]webrtc.NetworkType{webrtc.NetworkTypeUDP4, webrtc.NetworkTypeUDP6})
	if loopback {
		settings.SetNetworkTypes([]webrtc.NetworkType{webrtc.NetworkTypeUDP4})
		settings.SetIPFilter(net.IP.IsLoopback)
		settings.SetRemoteIPFilter(net.IP.IsLoopback)
	}

	// The mesh decides when a connection is dead, so ICE never gives up by itself.
	settings.SetICETimeouts(0, 0, pathReview)
	settings.SetICEMaxBindingRequests(100)
	settings.SetSTUNGatherTimeout(2 * time.Second)
	// How long a roundabout path waits for a better one to turn up.
	settings.SetSrflxAcceptanceMinWait(150 * time.Millisecond)
	settings.SetPrflxAcceptanceMinWait(150 * time.Millisecond)
	settings.SetRelayAcceptanceMinWait(time.Second)
}

func closePeerConnection(pc *webrtc.PeerConnection) error { return pc.GracefulClose() }

func onCandidate(pc *webrtc.PeerConnection, found func(candidate string)) (release func()) {
	pc.OnICECandidate(func(candidate *webrtc.ICECandidate) {
		if candidate != nil {
			found(candidate.ToJSON().Candidate)
		}
	})
	return func() {}
}

func selectedPath(_ context.Context, pc *webrtc.PeerConnection) (Path, bool) {
	pair, _ := pc.SCTP().Transport().ICETransport().GetSelectedCandidatePair() // nil until there is one
	if pair == nil || pair.Local == nil || pair.Remote == nil {
		return Path{}, false
	}
	path := Path{
		OwnTURN:   pair.Local.Typ == webrtc.ICECandidateTypeRelay,
		TheirTURN: pair.Remote.Typ == webrtc.ICECandidateTypeRelay,
		IPv6:      strings.Contains(pair.Remote.Address, ":"),
	}
	if path.OwnTURN {
		path.TURNTransport = relayProtocol(pc, pair.Local)
	}
	return path, true
}

func relayProtocol(pc *webrtc.PeerConnection, relay *webrtc.ICECandidate) string {
	for _, stats := range pc.GetStats() {
		candidate, ok := stats.(webrtc.ICECandidateStats)
		if ok && candidate.RelayProtocol != "" && candidate.IP == relay.Address && candidate.Port == int32(relay.Port) {
			return candidate.RelayProtocol
		}
	}
	return ""
}

// prepareChannel reports the end of the association, not of the channel, which
// comes a moment sooner. Closing in between stalls pion on one of its own locks.
func prepareChannel(pc *webrtc.PeerConnection, _ *webrtc.DataChannel, closed func()) {
	pc.SCTP().OnClose(func(error) { closed() })
}

func releaseChannel(*webrtc.DataChannel) {}

// Bytes are counted at the socket, so there is nothing to estimate.
func (*Conn) countMessage(int) {}
func (*Conn) countKeepAlive()  {}
