// Package metrics serves a peer's stats to Prometheus, and its profiles to pprof.
package metrics

import (
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/http/pprof"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/baton/baton/internal/peer/protocol"
)

// Serve answers /metrics and /debug/pprof/ on the listener until the server that
// it returns is closed.
func Serve(listener net.Listener, stats func() (protocol.Stats, error)) *http.Server {
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		collector(stats),
		collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
	)
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	// Not /debug/pprof/cmdline: the command line may hold a token.
	mux.HandleFunc("/debug/pprof/", pprof.Index)
	mux.HandleFunc("/debug/pprof/profile", pprof.Profile)
	mux.HandleFunc("/debug/pprof/symbol", pprof.Symbol)
	mux.HandleFunc("/debug/pprof/trace", pprof.Trace)
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }() // it ends with Close
	return server
}

// collector reads the stats afresh at each scrape.
type collector func() (protocol.Stats, error)

// Describe names nothing, because the metrics depend on the mode.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(out chan<- prometheus.Metric) {
	stats, err := c()
	if err != nil {
		return
	}
	peer := series{out: out, prefix: "baton_"}
	peer.add("ticks_total", "The latest tick.", prometheus.CounterValue, float64(stats.Tick))
	peer.gauge("tick_seconds", "The time that a tick takes.", stats.TickTime)
	peer.gauge("owned_objects", "The objects that this peer owns.", float64(stats.Owned))
	peer.gauge("links", "The other peers in the room.", float64(len(stats.Links)))
	peer.extras(stats.Extra)
	for _, l := range stats.Links {
		link := series{out, "baton_link_", prometheus.Labels{"peer": l.Peer}}
		link.gauge("rtt_seconds", "The round trip.", l.RoundTrip)
		link.gauge("jitter_seconds", "The variation of the round trip.", l.Jitter)
		link.gauge("loss_ratio", "The share of packets lost.", l.Loss)
		link.gauge("delay_seconds", "How far behind the peer's objects are shown.", l.Delay)
		link.add("sent_bytes_total", "Bytes sent, on the wire.", prometheus.CounterValue, float64(l.BytesSent))
		link.add("received_bytes_total", "Bytes received, on the wire.", prometheus.CounterValue, float64(l.BytesReceived))
		link.extras(l.Extra)
		link.labels = maps.Clone(link.labels)
		link.labels["path"] = l.Path
		link.gauge("info", "The path that the link takes.", 1)
	}
}

// series sends metrics that share a prefix and labels.
type series struct {
	out    chan<- prometheus.Metric
	prefix string
	labels prometheus.Labels
}

func (s series) add(name, help string, kind prometheus.ValueType, value float64) {
	// A peer's name could be no valid label, and must not spoil the scrape.
	if metric, err := prometheus.NewConstMetric(prometheus.NewDesc(s.prefix+name, help, nil, s.labels), kind, value); err == nil {
		s.out <- metric
	}
}

func (s series) gauge(name, help string, value float64) {
	s.add(name, help, prometheus.GaugeValue, value)
}

func (s series) extras(figures map[string]float64) {
	for name, value := range figures {
		s.add(name, fmt.Sprintf("The figure %q of the stats event.", name), prometheus.UntypedValue, value)
	}
}
