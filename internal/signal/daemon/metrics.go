package daemon

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

func (d *Daemon) metricsHandler() http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		prometheus.CollectorFunc(d.collect),
	)
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4})
}

func (d *Daemon) collect(metrics chan<- prometheus.Metric) {
	emit := func(kind prometheus.ValueType, name, help string, value uint64) {
		metrics <- prometheus.MustNewConstMetric(prometheus.NewDesc("baton_signal_"+name, help, nil, nil), kind, float64(value))
	}
	const gauge, counter = prometheus.GaugeValue, prometheus.CounterValue

	stats := d.rooms.Stats()
	emit(gauge, "peers", "Peers connected to this server.", uint64(stats.Peers))
	emit(gauge, "rooms", "Rooms in the cluster.", uint64(stats.Rooms))
	emit(gauge, "servers", "Servers in the cluster, this one included.", uint64(stats.Servers))
	emit(counter, "joins_total", "Peers admitted.", stats.Joins)
	emit(counter, "signals_total", "Payloads that peers sent.", stats.Signals)
	emit(counter, "silent_total", "Peers cut off for not answering.", stats.Silent)
	emit(counter, "slow_total", "Peers cut off for not reading.", stats.Slow)
	refusals := prometheus.NewDesc("baton_signal_refusals_total", "Connections denied or ended, by cause.", []string{"code"}, nil)
	for code, count := range stats.Refusals {
		metrics <- prometheus.MustNewConstMetric(refusals, counter, float64(count), string(code))
	}
	if d.turn != nil {
		emit(gauge, "turn_allocations", "TURN relays in use.", uint64(d.turn.Allocations()))
		emit(counter, "turn_bytes_total", "Bytes that TURN relays sent for their clients.", d.turn.BytesSent())
	}
	if d.bus != nil {
		var up uint64
		if d.bus.up.Load() {
			up = 1
		}
		emit(gauge, "nats_up", "Whether this server can use NATS.", up)
		emit(counter, "nats_dropped_total", "Messages that could not be handed to NATS.", d.bus.dropped.Load())
	}
}
