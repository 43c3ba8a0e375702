package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/baton/baton/internal/peer/protocol"
	"github.com/baton/baton/signaling"
)

// findFlags choose a room within a game.
type findFlags struct {
	Match    *int              `xor:"room" placeholder:"N" help:"The URL names a game. Join the fullest of its rooms that has fewer than N peers, or a new one."`
	Create   *int              `xor:"room" placeholder:"N" help:"The URL names a game. Make a room for N peers, private unless --listed. The ready event has its code."`
	Code     *string           `xor:"room" placeholder:"CODE" help:"The URL names a game. Join its room with this code."`
	Listed   bool              `help:"If this peer makes the room, let lists and quick matches find it."`
	Property map[string]string `placeholder:"NAME=VALUE" mapsep:"none" help:"Match only rooms with this property, and give it to a room that this peer makes."`
}

// request refuses the zeros that to package signaling would mean a flag left out.
func (f *findFlags) request() (signaling.Request, error) {
	request := signaling.Request{
		Match: *cmp.Or(f.Match, new(0)), Create: *cmp.Or(f.Create, new(0)), Code: *cmp.Or(f.Code, new("")),
		Listed: f.Listed, Properties: f.Property,
	}
	switch {
	case f.Match != nil && *f.Match < 1:
		return request, fmt.Errorf("--match is %d: a room takes at least 1 peer", *f.Match)
	case f.Create != nil && *f.Create < 1:
		return request, fmt.Errorf("--create is %d: a room takes at least 1 peer", *f.Create)
	case f.Code != nil && *f.Code == "":
		return request, errors.New("--code is empty")
	}
	return request, request.Validate()
}

type roomsCommand struct {
	URL      string            `arg:"" help:"The game, such as ws://127.0.0.1:7400/kart. With no path, the rooms that URLs name."`
	Property map[string]string `placeholder:"NAME=VALUE" mapsep:"none" help:"List only rooms with this property."`
	Token    string            `env:"BATON_TOKEN" help:"The token for the signal server."`
	JSON     bool              `help:"Print a room event of the line protocol for each."`
}

func (c *roomsCommand) Run(ctx context.Context) error {
	rooms, err := signaling.ListRooms(ctx, c.URL, signaling.ListOptions{Properties: c.Property, Token: c.Token})
	if err != nil {
		return err
	}
	var text strings.Builder
	switch {
	case c.JSON:
		for _, room := range rooms {
			text.Write(protocol.RoomEvent(room).JSON())
		}
	case len(rooms) == 0:
		text.WriteString("No open room is listed.\n")
	default:
		writeTable(&text, rooms)
	}
	_, err = os.Stdout.WriteString(text.String())
	return err
}

// writeTable quotes what players wrote, so that none can send codes to a terminal.
func writeTable(text *strings.Builder, rooms []signaling.Room) {
	table := tabwriter.NewWriter(text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "room\tpeers\tproperties")
	for _, room := range rooms {
		var properties []string
		for _, name := range slices.Sorted(maps.Keys(room.Properties)) {
			properties = append(properties, fmt.Sprintf("%q", name+"="+room.Properties[name]))
		}
		fmt.Fprintf(table, "%q\t%d of %d\t%s\n", room.Name, room.Peers, room.Size, strings.Join(properties, " "))
	}
	_ = table.Flush() // A Builder takes everything.
}
