//go:build js

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"syscall/js"

	"github.com/baton/baton/bindings/internal/binding"
	"github.com/baton/baton/scene"
)

// latest is the scene that was read last, since the peers of a simulation all bring the same.
var latest struct {
	file  string
	scene *scene.Scene
}

func parseScene(file string) (*scene.Scene, error) {
	if file != latest.file {
		parsed, err := scene.Parse([]byte(file))
		if err != nil {
			return nil, fmt.Errorf("the scene: %w", err)
		}
		latest.file, latest.scene = file, parsed
	}
	return latest.scene, nil
}

// loadScene takes a scene's file, and a function that fetches the files that it names.
func loadScene(_ binding.Handle, _ []byte, extra []js.Value) (any, error) {
	fetch := extra[1]
	loaded, err := scene.ParseWithModels(bytesOf(extra[0]), func(model string) (*scene.Surface, error) {
		file, err := await(fetch.Invoke(model))
		if err != nil {
			return nil, err
		}
		return scene.ParseModel(file, func(buffer string) ([]byte, error) { return await(fetch.Invoke(model, buffer)) })
	})
	if err != nil {
		return nil, err
	}
	file, err := loaded.MarshalJSON()
	latest.file, latest.scene = string(file), loaded
	return json.RawMessage(file), err
}

// await waits for a promise of bytes, or of the text of why there are none.
func await(promise js.Value) ([]byte, error) {
	settled := make(chan js.Value, 1)
	then := js.FuncOf(func(_ js.Value, args []js.Value) any {
		settled <- args[0]
		return nil
	})
	defer then.Release()
	promise.Call("then", then)
	value := <-settled
	if value.Type() == js.TypeString {
		return nil, errors.New(value.String())
	}
	return bytesOf(value), nil
}

func bytesOf(array js.Value) []byte {
	bytes := make([]byte, array.Length())
	js.CopyBytesToGo(bytes, array)
	return bytes
}
