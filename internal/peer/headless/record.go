package headless

import (
	"errors"
	"os"

	"github.com/baton/baton/internal/peer/protocol"
)

// recordedRoom closes a room's recording after the room.
type recordedRoom struct {
	protocol.Room
	file *os.File
}

func (r recordedRoom) Close() error { return errors.Join(r.Room.Close(), r.file.Close()) }
