package metrics

import (
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/baton/baton/internal/peer/protocol"
)

func TestServesMetricsAndProfilesButNoCommandLine(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer Serve(listener, func() (protocol.Stats, error) {
		links := []protocol.LinkStats{{Peer: "blue", Path: "direct", RoundTrip: 0.08, BytesSent: 99}, {Peer: "\xff"}}
		return protocol.Stats{Owned: 3, Links: links, Extra: map[string]float64{"rollbacks": 5}}, nil
	}).Close()
	for path, wanted := range map[string][]string{
		"/metrics": {
			"baton_owned_objects 3", "baton_rollbacks 5", `baton_link_rtt_seconds{peer="blue"} 0.08`,
			`baton_link_sent_bytes_total{peer="blue"} 99`, `baton_link_info{path="direct",peer="blue"} 1`, "go_goroutines",
		},
		"/debug/pprof/goroutine?debug=1": {"goroutine profile"},
		"/debug/pprof/cmdline":           {"Unknown profile"},
	} {
		response, err := http.Get("http://" + listener.Addr().String() + path)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		response.Body.Close()
		for _, want := range wanted {
			if !strings.Contains(string(body), want) {
				t.Errorf("%s lacks %q:\n%s", path, want, body)
			}
		}
	}
}
