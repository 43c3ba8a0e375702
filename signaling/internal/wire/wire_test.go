package wire

import (
	"bytes"
	"encoding/base64"
	"errors"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// golden has a message of each type, as docs/wire/signal-protocol.md gives them.
var golden = []string{
	`{"type":"welcome","members":[{"name":"red","instance":"18446744073709551615"}],"ice":[{"urls":["turn:192.0.2.1:3478"],"username":"u","credential":"c"}],"pass":"p","ping_ms":2000}`,
	`{"type":"refused","code":"token","reason":"the token has expired"}`,
	`{"type":"joined","peer":{"name":"red","instance":"7"}}`,
	`{"type":"left","peer":{"name":"red","instance":"7"}}`,
	`{"type":"signal","peer":{"name":"red","instance":"7"},"payload":"aGk="}`,
	`{"type":"renewed","pass":"p"}`,
	`{"type":"ping","id":1}`,
	`{"type":"pong","id":1}`,
	`{"type":"bye"}`,
	`{"type":"alter","id":1,"change":{"closed":false,"listed":true,"properties":{}}}`,
	`{"type":"altered","id":1,"room":{"key":"k","stamp":"7","code":"CFHJKL","size":4,"matched":true,"listed":true,"closed":true,"properties":{"mode":"race"}}}`,
}

const goldenHello = `{"version":1,"name":"red","secret":"AAAAAAAAAAAAAAAAAAAAAA==","token":"t","pass":"p"}`

func header(hello string) string {
	return "baton, hello." + base64.RawURLEncoding.EncodeToString([]byte(hello))
}

func TestGoldenMessages(t *testing.T) {
	for _, text := range golden {
		if m, err := Decode([]byte(text)); err != nil || string(m.Encode()) != text {
			t.Errorf("%s came back as %s, %v", text, m.Encode(), err)
		}
	}
}

func TestGoldenHello(t *testing.T) {
	hello, err := ParseHello(header(goldenHello))
	if err != nil || strings.Join(hello.Subprotocols(), ", ") != header(goldenHello) {
		t.Fatalf("got %+v, %v", hello, err)
	}
	if got := hello.Peer(); got != (Peer{"red", 0x374708fff7719dd5}) {
		t.Errorf("the instance is %#x", got.Instance)
	}
}

func TestAHelloOfAnotherShapeIsAnotherVersion(t *testing.T) {
	if _, err := ParseHello(header(`{"name":{"first":"red"},"version":2}`)); !errors.Is(err, ErrVersion) {
		t.Error(err)
	}
}

func TestTheLargestMessagesFitTheirLimits(t *testing.T) {
	worst := Peer{strings.Repeat("<", MaxName), 1<<64 - 1} // JSON spends six bytes on each.
	signal := Message{Type: Signal, Peer: worst, Payload: make([]byte, MaxPayload)}.Encode()
	welcome := Message{Type: Welcome, Members: slices.Repeat([]Peer{worst}, MaxMembers), Pass: strings.Repeat("p", MaxToken)}.Encode()
	if len(signal) > MaxClientMessage || len(welcome) > MaxServerMessage {
		t.Errorf("a signal takes %d bytes and a welcome %d", len(signal), len(welcome))
	}
}

func TestSignalsSurviveEncoding(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		peer := Peer{rapid.StringN(0, 20, 70).Draw(t, "name"), rapid.Uint64().Draw(t, "instance")}
		payload := rapid.SliceOf(rapid.Byte()).Draw(t, "payload")
		m, err := Decode(Message{Type: Signal, Peer: peer, Payload: payload}.Encode())
		if (err == nil) != (peer.Check() == nil) || err == nil && (m.Peer != peer || !bytes.Equal(m.Payload, payload)) {
			t.Fatalf("got %+v, %v", m, err)
		}
	})
}

func FuzzDecode(f *testing.F) {
	for _, text := range golden {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		m, err := Decode(text)
		if err != nil {
			return
		}
		if again, err := Decode(m.Encode()); err != nil || !bytes.Equal(again.Encode(), m.Encode()) {
			t.Errorf("%s came back as %s, %v", m.Encode(), again.Encode(), err)
		}
	})
}

func FuzzParseHello(f *testing.F) {
	f.Add(goldenHello)
	f.Add(header(goldenHello))
	f.Add(strings.Replace(goldenHello, `"token"`, `"request":{"match":3,"code":"","properties":{"a":"b"}},"return":{"key":"k","stamp":"1","peers":2},"token"`, 1))
	f.Fuzz(func(t *testing.T, text string) {
		for _, value := range []string{text, header(text)} {
			if hello, err := ParseHello(value); err == nil && hello.Peer().Check() != nil {
				t.Errorf("accepted %+v", hello)
			}
		}
	})
}
