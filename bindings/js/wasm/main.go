//go:build js

// Command wasm is the Go half of the npm package, whose src/runtime.js starts it.
//
// Whatever acts is a function on the host's "calls", with JSON in and out. What a
// game reads in every frame is a wasm export, which passes numbers in memory.
package main

import (
	"encoding/json"
	"syscall/js"

	"github.com/baton/baton/bindings/internal/binding"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/strictjson"
)

// host is on a global object that only this program sees.
var host = js.Global().Get("baton")

// A call gets a handle, its arguments as JSON, and JavaScript values that JSON cannot carry.
type call func(handle binding.Handle, arguments []byte, extra []js.Value) (result any, err error)

func main() {
	for _, group := range []map[string]call{roomCalls, opCalls, networkCalls} {
		for name, c := range group {
			export(name, func(args []js.Value) any { return c.run(args) })
		}
	}
	for name, c := range waitingCalls {
		export(name, func(args []js.Value) any {
			// JavaScript stands still while a function of Go's waits, so these answer a callback.
			go func() { args[len(args)-1].Invoke(c.run(args)) }()
			return nil
		})
	}
	select {}
}

func export(name string, f func(args []js.Value) any) {
	host.Get("calls").Set(name, js.FuncOf(func(_ js.Value, args []js.Value) any { return f(args) }))
}

// run returns null, the result's JSON, or an Error.
func (c call) run(args []js.Value) (answer any) {
	err := binding.Guard(func() error {
		var arguments []byte
		if args[1].Type() == js.TypeString {
			arguments = []byte(args[1].String())
		}
		result, err := c(binding.Handle(args[0].Int()), arguments, args[2:])
		if err != nil || result == nil {
			return err
		}
		text, isJSON := result.(json.RawMessage)
		if !isJSON {
			text, err = json.Marshal(result)
		}
		answer = string(text)
		return err
	})
	if err != nil {
		return host.Call("error", binding.CodeOf(err).String(), err.Error())
	}
	return answer
}

// format has no ranges, since the session checks those and its errors have codes.
var format = &strictjson.Format{Rule: func(pointer any) error {
	if q, ok := pointer.(*geom.Quat); ok {
		return strictjson.CheckRotation(*q)
	}
	return nil
}}

// on makes a call on the value that a handle stands for.
func on[T, Args any](table *binding.Table[T], run func(T, *Args) (any, error)) call {
	return func(handle binding.Handle, arguments []byte, _ []js.Value) (any, error) {
		value, err := table.Get(handle)
		if err != nil {
			return nil, err
		}
		var args Args
		if arguments != nil {
			if err := format.Decode(arguments, &args); err != nil {
				return nil, err
			}
		}
		return run(value, &args)
	}
}

// none is the arguments of a call that takes none.
type none struct{}

// payload is any bytes. In JSON it is text if they are UTF-8, and otherwise {"base64":"…"}.
type payload []byte

func (b payload) MarshalJSON() ([]byte, error) { return strictjson.AppendBinary(nil, string(b)), nil }
