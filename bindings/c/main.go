// Command c is Baton's C library, whose interface is baton.h:
//
//	go build -buildmode=c-shared -o libbaton.so ./bindings/c
//
// Its functions start in entries.c. The Go side only converts between C's types and
// those of package binding.
package main

/*
// Without this, the DLL would need MinGW's own DLLs beside it.
#cgo windows LDFLAGS: -static
#include "glue.h"
*/
import "C"

import (
	"runtime/debug"
	"strings"
	"sync"
	"unsafe"

	"github.com/baton/baton/bindings/internal/binding"
)

func main() {}

//export baton_go_build
func baton_go_build() *C.const_char {
	if info, ok := debug.ReadBuildInfo(); ok {
		return constant(info.Main.Version)
	}
	return constant("")
}

//export baton_go_error_name
func baton_go_error_name(code C.baton_error) *C.const_char {
	if code == C.BATON_NO_EVENT {
		return constant("no_event")
	}
	return constant(binding.Code(code).String())
}

//export baton_go_event_name
func baton_go_event_name(kind C.baton_event_kind) *C.const_char {
	return constant(binding.Kind(kind).String())
}

var constants struct {
	sync.Mutex
	memory
}

// constant returns text that lasts for ever.
func constant(text string) *C.char {
	constants.Lock()
	defer constants.Unlock()
	return constants.text(text)
}

// call runs the body of an exported function, unless one of its arguments has a
// fault. It returns the error's code, and leaves its message for this thread.
func call(body func() error, faults ...error) C.baton_error {
	for _, fault := range faults {
		if fault != nil {
			return report(fault)
		}
	}
	return report(binding.Guard(body))
}

func report(err error) C.baton_error {
	if err != nil {
		message := err.Error()
		message = strings.ToValidUTF8(message[:min(len(message), C.message_size-1)], "")
		// A call from C stays on the thread that made it.
		copy(unsafe.Slice((*byte)(unsafe.Pointer(C.thread_message())), C.message_size), message+"\x00")
	}
	return C.baton_error(binding.CodeOf(err))
}
