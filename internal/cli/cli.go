// Package cli is what the commands share: parsing, --version, stopping on a
// signal, and failing with one line.
package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"
)

// Version adds --version to the grammar that embeds it.
type Version struct {
	Version kong.VersionFlag `help:"Print the version and exit."`
}

// Main parses the command line into a kong grammar and runs the chosen
// command. Its Run method may take a context.Context, which ends at the first
// interrupt or SIGTERM; a second one kills the process.
func Main(name, description string, grammar any, options ...kong.Option) {
	if err := run(name, description, grammar, options); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %s\n", name, strings.ReplaceAll(err.Error(), "\n", "; "))
		os.Exit(1)
	}
}

func run(name, description string, grammar any, options []kong.Option) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)

	parser, err := kong.New(grammar, append(options,
		kong.Name(name),
		kong.Description(description),
		kong.Vars{"version": name + " " + version()},
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.PostBuild(keepVersionFromEnvironment),
	)...)
	if err != nil {
		return err
	}
	command, err := parser.Parse(os.Args[1:])
	if err != nil {
		return fmt.Errorf("%w (see --help)", err)
	}
	return command.Run()
}

// keepVersionFromEnvironment keeps a deployment's NAME_VERSION from reading as --version.
func keepVersionFromEnvironment(parser *kong.Kong) error {
	for _, flag := range parser.Model.Flags {
		if flag.Name == "version" {
			flag.Envs, flag.Tag.Envs = nil, nil
		}
	}
	return nil
}

// version is the module's version, which for an untagged commit ends in its hash.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
