// Package jitter decides when to show what, so that objects simulated on
// another machine move as if they were local.
//
//   - A [Clock] keeps the room's time, which all peers share.
//   - A [Playout] sizes the delay for one sender from its jitter and loss.
//   - A [Track] turns one object's snapshots into its state at the present and
//     a pose to draw.
//   - An [Offset] hides a correction by fading it out.
//   - A [Buffer] is a jitter buffer for any payload.
//
// Times are durations on the room clock, unless they are called local. Nothing
// here reads a clock or starts a goroutine, and no type is safe for concurrent
// use.
package jitter
