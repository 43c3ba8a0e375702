// Command bench measures Baton's parts.
package main

import "github.com/baton/baton/internal/cli"

type commands struct {
	cli.Version

	Smooth   smoothCommand   `cmd:"" help:"Compare ways of showing remote objects on a bad link."`
	Physics  physicsCommand  `cmd:"" help:"Step a scene, and print the time a step takes and the hash of the world."`
	Pack     packCommand     `cmd:"" help:"Compress a trace with the snapshot codec, and print the size and time a frame."`
	Unpack   unpackCommand   `cmd:"" help:"Restore a packed trace, and print the size and time a frame."`
	Signal   signalCommand   `cmd:"" help:"Load-test the signal server on loopback."`
	Faults   faultsCommand   `cmd:"" help:"Play at random in simulated rooms under random faults, and check that they agree."`
	Cheats   cheatsCommand   `cmd:"" help:"Time how soon cheats are caught in simulated rooms, and look for false alarms in honest ones."`
	Fidelity fidelityCommand `cmd:"" help:"Play meetings of players on one machine and over three links, and print how they differ."`
	Room     roomCommand     `cmd:"" help:"Measure what each peer costs in a simulated room where everybody drives."`
	Crowd    crowdCommand    `cmd:"" help:"Measure what peers send and see in simulated rooms of up to a hundred drivers."`
	Join     joinCommand     `cmd:"" help:"Measure a late join to a large simulated world."`
	Peers    peersCommand    `cmd:"" help:"Measure what each peer costs in real rooms on loopback, where everybody drives."`
	Soak     soakCommand     `cmd:"" help:"Churn a real room of 8 on loopback, and check that memory and goroutines stay flat."`
	Player   playerCommand   `cmd:"" hidden:"" help:"Be one peer of another process's room."`
}

func main() {
	cli.Main("bench", "Measure Baton's parts.", &commands{})
}
