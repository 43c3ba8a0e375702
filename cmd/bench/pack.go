package main

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/baton/baton/cmd/bench/internal/packbench"
)

type packCommand struct {
	Trace string `arg:"" help:"The trace to read."`
	Out   string `arg:"" help:"The packed file to write."`
	traceFlags
}

func (c *packCommand) Run() error { return c.convert(packbench.Pack, c.Trace, c.Out) }

type unpackCommand struct {
	In    string `arg:"" help:"The packed file to read."`
	Trace string `arg:"" help:"The trace to write."`
	traceFlags
}

func (c *unpackCommand) Run() error { return c.convert(packbench.Unpack, c.In, c.Trace) }

type traceFlags struct {
	Gravity float64 `default:"20" help:"The trace's gravity in m/s², along -z. Packing and unpacking need the same."`
	JSON    bool    `help:"Print one line of JSON."`
}

func (f *traceFlags) convert(conversion packbench.Conversion, from, to string) error {
	result, err := packbench.File(conversion, from, to, f.Gravity)
	if err != nil {
		return err
	}
	if f.JSON {
		return json.NewEncoder(os.Stdout).Encode(result)
	}
	_, err = fmt.Println(result)
	return err
}
