package mesh

import (
	"context"
	"strings"
	"testing"
)

// It is run in Node. With its context already over, Join dials nothing.
func TestJoinNamesTheMissingWebRTC(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Join(ctx, "ws://127.0.0.1:7400/yard", Options{Name: "a"})
	if err == nil || !strings.Contains(err.Error(), "window.RTCPeerConnection is missing") {
		t.Errorf("got %v", err)
	}
}
