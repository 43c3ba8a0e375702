package peerbench

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"time"
)

// Usage is what a process holds, and the CPU time that it has had.
type Usage struct {
	CPU time.Duration
	// Resident is its bytes in memory, and Heap those of them that are live objects.
	Resident, Heap    uint64
	Goroutines, Files int
}

// MeasureSelf returns the usage of this process. It needs Linux.
func MeasureSelf() (Usage, error) {
	stat, statErr := os.ReadFile("/proc/self/stat")
	files, filesErr := os.ReadDir("/proc/self/fd")
	if err := errors.Join(statErr, filesErr); err != nil {
		return Usage{}, fmt.Errorf("measuring a process needs Linux: %w", err)
	}
	// proc_pid_stat(5) numbers the fields from 1, and the second is a name in brackets.
	const firstAfterName, userTime, systemTime, residentPages = 3, 14, 15, 24
	const clockTick = 10 * time.Millisecond
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	field := func(number int) (value uint64) {
		_, _ = fmt.Sscan(fields[number-firstAfterName], &value) // The kernel writes numbers.
		return value
	}

	var memory runtime.MemStats
	runtime.GC()
	runtime.GC() // It takes two to empty a sync.Pool, where one deflater is a fifth of the heap.
	runtime.ReadMemStats(&memory)
	return Usage{
		CPU:        time.Duration(field(userTime)+field(systemTime)) * clockTick, //nolint:gosec // It is far from overflowing.
		Resident:   field(residentPages) * uint64(os.Getpagesize()),              //nolint:gosec // It is positive.
		Heap:       memory.HeapAlloc,
		Goroutines: runtime.NumGoroutine(),
		Files:      len(files),
	}, nil
}
