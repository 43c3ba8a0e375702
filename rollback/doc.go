// Package rollback runs a deterministic game on several peers by sending inputs
// instead of states: in strict lockstep, in optimistic lockstep or with rollback.
//
// A game implements [Game], and calls [Session.Input] and [Session.Update] from
// its own loop. Package arena is a ready-made Game that runs a physics scene.
//
// All three modes keep one log of frames, a frame being the inputs of one tick.
// One player, the sealer, writes the log. A tick is final once every player
// holds its frame, so any of them can take over as sealer and lose nothing that
// was final. The modes differ in when a frame is sealed, and in how far a peer
// runs ahead of the log. Events report final ticks only.
//
// docs/reference/input-modes.md describes the protocol, and what happens in a split.
package rollback
