package mesh

import "github.com/baton/baton/signaling"

// Room returns the room as the signal server last described it. The Name of a
// game's room is the code by which friends can join it.
func (m *Mesh) Room() signaling.Room { return m.client.Room() }

// ChangeRoom closes or opens the room, lists it or sets its properties. It does
// not wait: Room shows the change once the signal server has made it.
func (m *Mesh) ChangeRoom(change signaling.Change) error { return m.client.ChangeRoom(change) }
