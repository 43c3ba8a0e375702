package scene

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
)

func TestASavedRoomOpensWhole(t *testing.T) {
	sample := bytes.TrimSpace(read(t, "testdata/v1-saved.json"))
	s, err := Parse(sample)
	if err != nil || s.Bodies[0].Data != "\xff\x00" || string(s.Values["round"]) != `{"number":2}` {
		t.Fatalf("%+v, %v", s, err)
	}
	if again, err := s.MarshalJSON(); err != nil || !bytes.Equal(again, sample) {
		t.Errorf("it is written as %s, %v", again, err)
	}
}

func TestFaultsInValuesAndBytesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		`{"values":[1]}`:           "values: want an object",
		`{"values":{"a":1,"a":2}}`: `the key "a" is given twice`,
		`{"bodies":[{"point":true,"data":{"base64":"*"}}]}`: "data: illegal base64",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
	if err := (&Scene{Values: map[string]json.RawMessage{"a": []byte("{")}}).Validate(); err == nil {
		t.Error("a value that is not JSON is accepted")
	}
}
