package smoothbench

import (
	"fmt"
	"strings"
)

// Table returns the results as text.
func Table(results []Result) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%-15s %-10s %10s %12s %11s %9s\n", "course", "method", "RMS error", "worst error", "worst jolt", "recovery")
	row := func(course, method string, s Score) {
		fmt.Fprintf(&text, "%-15s %-10s %8.4f m %10.3f m %9.3f m %6.0f ms\n", course, method, s.RMS, s.Worst, s.Jolt, s.Recovery*1000)
	}
	for _, r := range results {
		row(r.Course, "reference", r.Reference)
		row("", "Baton", r.Baton)
		fmt.Fprintf(&text, "%-15s %-10s %33.3f m\n", "", "the truth", r.OwnJolt)
	}
	return text.String()
}
