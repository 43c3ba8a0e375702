//go:build js

package rtc

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"syscall/js"

	"github.com/pion/webrtc/v4"
)

// dtlsNonce is that of AES-GCM, which the browser may choose.
const dtlsNonce = 8

// keepAliveBytes is a STUN request and the answer to the other end's.
const keepAliveBytes = 128 + 92

// Check reports why no connection could be made here, if that is so.
func Check() error {
	window := js.Global().Get("window")
	if !window.Truthy() || window.Get("RTCPeerConnection").Type() != js.TypeFunction {
		return errors.New("window.RTCPeerConnection is missing: switch WebRTC on in the browser or, in Node, set it from a WebRTC package")
	}
	return nil
}

// CheckICEServer reports whether the browser rejects a server. Browsers differ in
// that, and one such server would stop every connection.
func CheckICEServer(server webrtc.ICEServer) error {
	pc, err := webrtc.NewPeerConnection(webrtc.Configuration{ICEServers: []webrtc.ICEServer{server}})
	if err != nil {
		return fmt.Errorf("the browser rejects it: %w", err)
	}
	return pc.Close()
}

func newPeerConnection(_ context.Context, config Config) (*webrtc.PeerConnection, error) {
	return webrtc.NewPeerConnection(webrtc.Configuration{ICEServers: config.ICEServers})
}

func closePeerConnection(pc *webrtc.PeerConnection) error { return pc.Close() }

// onCandidate passes on the browser's own text. Pion would write it anew, and drop
// the "raddr 0.0.0.0 rport 0" without which Firefox ignores a candidate.
func onCandidate(pc *webrtc.PeerConnection, found func(candidate string)) (release func()) {
	handler := js.FuncOf(func(_ js.Value, args []js.Value) any {
		if candidate := args[0].Get("candidate"); candidate.Truthy() {
			go found(candidate.Get("candidate").String())
		}
		return nil
	})
	pc.JSValue().Set("onicecandidate", handler)
	return func() {
		pc.JSValue().Set("onicecandidate", js.Null())
		handler.Release()
	}
}

// selectedPath reads the statistics, since Firefox has no getSelectedCandidatePair.
func selectedPath(ctx context.Context, pc *webrtc.PeerConnection) (path Path, ok bool) {
	// A stand-in for a browser may lack a call, which syscall/js reports by panicking.
	defer func() { _ = recover() }()
	report := await(ctx, pc.JSValue().Call("getStats"))
	all := js.Global().Get("Array").Call("from", report.Call("values"))
	for i := range all.Length() {
		pair := all.Index(i)
		if id := pair.Get("selectedCandidatePairId"); id.Truthy() {
			pair = report.Call("get", id)
		} else if !pair.Get("selected").Truthy() { // Firefox marks the pair itself.
			continue
		}
		local, remote := report.Call("get", pair.Get("localCandidateId")), report.Call("get", pair.Get("remoteCandidateId"))
		// A relay's address counts as peer-reflexive if a NAT is in front of it.
		if protocol := local.Get("relayProtocol"); protocol.Truthy() {
			path.TURNTransport = protocol.String()
		}
		path.OwnTURN = path.TURNTransport != "" || local.Get("candidateType").String() == "relay"
		path.TheirTURN = remote.Get("candidateType").String() == "relay"
		path.IPv6 = strings.Contains(remote.Get("address").String(), ":")
		return path, true
	}
	return Path{}, false
}

// await returns what a promise gives, or undefined if it fails or ctx ends first.
func await(ctx context.Context, promise js.Value) js.Value {
	settled := make(chan js.Value, 1)
	var handler js.Func
	handler = js.FuncOf(func(_ js.Value, args []js.Value) any {
		settled <- args[0].Index(0).Get("value")
		handler.Release()
		return nil
	})
	js.Global().Get("Promise").Call("allSettled", []any{promise}).Call("then", handler)
	select {
	case value := <-settled:
		return value
	case <-ctx.Done():
		return js.Undefined()
	}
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
