package link

import (
	"bytes"
	"encoding/hex"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/wire"
	"github.com/baton/baton/transport"
)

// conversation returns the datagrams of the example in docs/wire/link.md.
func conversation(t testing.TB) [][]byte {
	a, b := New(t0, Config{Mode: Rollback, Generation: 5}), New(t0, Config{Mode: Rollback, Generation: 300})
	var datagrams [][]byte
	send := func(at time.Duration, from, to *Link, payload string) {
		datagram := bytes.Clone(from.Pack(t0.Add(at), []byte(payload)))
		datagrams = append(datagrams, datagram)
		if packet, err := to.Receive(t0.Add(at), datagram, 0); err != nil || string(packet.Payload) != payload {
			t.Fatalf("%x gave %+v, %v", datagram, packet, err)
		}
	}
	_ = a.Queue(Urgent, []byte("hi"))
	send(0, a, b, "A")
	send(5*ms, b, a, "")
	a.Pack(t0.Add(10*ms), nil) // lost
	_ = a.Queue(Bulk, []byte("map"))
	send(25*ms, a, b, "B")
	b.Decline(3)
	send(26*ms, b, a, "")
	return datagrams
}

func TestGoldenBytes(t *testing.T) {
	golden, err := os.ReadFile("testdata/version2.hex")
	if err != nil {
		t.Fatal(err)
	}
	var got string
	for _, datagram := range conversation(t) {
		got += hex.EncodeToString(datagram) + "\n"
	}
	if got != strings.ReplaceAll(string(golden), "\r", "") {
		t.Errorf("the wire format changed; raise revision and update docs/wire/link.md:\n%s", got)
	}
}

func TestMismatchNamesBothSides(t *testing.T) {
	for datagram, want := range map[string]string{
		"\x80\x09\x00":                         "wire version 9 and this one version 2",
		"\x90\x01\x03\x05\x00\x01\x00\x00\x00": "wire version 1 and this one version 2",
		"\x80\x02\x03\x01\x00\x01\x00":         "in rollback mode and this one in state mode",
		"\x80\x02\x63":                         "in unknown (99) mode",
	} {
		_, err := New(t0, Config{}).Receive(t0, []byte(datagram), 0)
		if _, ok := errors.AsType[*MismatchError](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("%x gave %v, want %q", datagram, err, want)
		}
	}
}

func TestMalformedPacketsAreRefused(t *testing.T) {
	const long = "0200" + "010001000000"
	for name, text := range map[string]string{
		"empty":            "",
		"cut header":       "800200",
		"generation zero":  "800200" + "000001000000",
		"huge number":      "800200" + "0100" + "ffffffffffffffff7f" + "000000",
		"long bitmap":      "c0" + long + "0100" + "00" + "21" + strings.Repeat("00", 33),
		"long hold":        "c0" + long + "0100" + "ffff7f" + "00",
		"cut segment":      "90" + long + "00" + "05" + "00",
		"beyond window":    "90" + long + "80808001" + "01" + "00",
		"huge message":     "90" + long + "00" + "03" + "ffff7f",
		"over-long packet": "80" + long + strings.Repeat("00", transport.MaxDatagram),
	} {
		datagram, _ := hex.DecodeString(text)
		l := New(t0, Config{})
		if _, err := l.Receive(t0, datagram, 0); !errors.Is(err, ErrMalformed) || !l.LastHeard().IsZero() {
			t.Errorf("%s gave %v", name, err)
		}
	}
}

// FuzzReceive feeds a busy link a series of datagrams. It must not panic, stay
// due for ever, or send what does not parse.
func FuzzReceive(f *testing.F) {
	var series []byte
	for _, datagram := range conversation(f) {
		series = wire.AppendBytes(series, datagram)
		f.Add(wire.AppendBytes(nil, datagram))
		f.Add(bytes.Clone(series))
	}
	f.Fuzz(func(t *testing.T, series []byte) {
		l, now := New(t0, Config{Mode: Rollback, Generation: 5}), t0
		for r := wire.NewReader(series); r.Len() > 0; now = now.Add(30 * ms) {
			_, _ = l.Queue(Urgent, series[:min(len(series), 90)]), l.Queue(Bulk, series)
			if room, ok := l.Room(now); ok {
				l.Pack(now, make([]byte, room))
			}
			for sent := 0; l.Due(now); sent++ {
				if err := new(packet).parse(l.Pack(now, nil), l.protocol); err != nil || sent > 100 {
					t.Fatalf("packet %d of a frame: %v", sent, err)
				}
			}
			datagram := r.Bytes(2 * transport.MaxDatagram)
			if packet, err := l.Receive(now, datagram, 0); err == nil && len(datagram)%2 == 0 {
				l.Decline(packet.Seq)
			}
			for lane, message := range l.Messages() {
				if len(message) > laneLimits[lane].message {
					t.Fatalf("a message has %d bytes", len(message))
				}
			}
		}
	})
}
