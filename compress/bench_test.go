package compress

import (
	"testing"
	"time"
)

// BenchmarkThrownObjects streams 900 bouncing objects in packets of 1,000 bytes.
func BenchmarkThrownObjects(b *testing.B) {
	s := newStream(b, newWorld(DefaultFormat(), 1, 900, 0))
	s.run(200)
	var writing, reading time.Duration
	var objects, bytes int
	b.ReportAllocs()
	for b.Loop() {
		s.advance()
		start := time.Now()
		objects += len(s.encode())
		written := time.Now()
		s.decode()
		writing, reading, bytes = writing+written.Sub(start), reading+time.Since(written), bytes+len(s.payload)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(bytes)/float64(objects), "B/object")
	b.ReportMetric(float64(writing)/float64(objects), "encode-ns/object")
	b.ReportMetric(float64(reading)/float64(objects), "decode-ns/object")
}
