// Command bench measures Baton's parts.
package main

import "github.com/baton/baton/internal/cli"

type commands struct {
	cli.Version
}

func main() {
	cli.Main("bench", "Measure Baton's parts.", &commands{})
}
