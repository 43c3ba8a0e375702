package link

import (
	"errors"
	"strings"
	"testing"

	"github.com/baton/baton/compress"
)

func TestAnotherSnapshotVersionIsRefused(t *testing.T) {
	for _, snapshots := range []uint8{compress.WireVersion, compress.WireVersion + 1} {
		datagram := New(t0, Config{}).Pack(t0, nil)
		datagram[1] = revision + snapshots - 1
		_, err := New(t0, Config{}).Receive(t0, datagram, 0)
		_, refused := errors.AsType[*MismatchError](err)
		if snapshots == compress.WireVersion && err != nil {
			t.Errorf("the same version gave %v", err)
		}
		if snapshots != compress.WireVersion && (!refused || !strings.Contains(err.Error(), "run the same release")) {
			t.Errorf("the next version gave %v", err)
		}
	}
}
