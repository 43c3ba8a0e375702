// Command signal introduces the peers of Baton rooms to each other.
package main

import (
	"os"

	"github.com/alecthomas/kong"

	"github.com/baton/baton/internal/cli"
)

const description = `Introduce peers to each other. A room is ws://HOST:PORT/ROOM, made by its first peer.

"signal token --help" tells how to make tokens for --secret-file.`

// environment makes --secret-file also SIGNAL_SECRET_FILE, and so on.
var environment = kong.DefaultEnvars("SIGNAL")

func main() {
	// With one grammar, either --help would hide the server's flags or the
	// token's help would be buried under them.
	if len(os.Args) > 1 && os.Args[1] == "token" {
		var commands struct {
			Token tokenCommand `cmd:"" help:"Print a token that admits one peer to one room."`
		}
		cli.Main("signal", description, &commands, environment)
		return
	}
	cli.Main("signal", description, &serveCommand{}, environment, limitDefaults())
}
