package strictjson

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"unicode/utf8"
)

// The two kinds of field whose content is the user's own: bytes, and any JSON.

type members = map[string]json.RawMessage

func (d *decoder) members(v reflect.Value) error {
	if !d.open('{') {
		return d.mismatch("an object in braces")
	}
	m := members{}
	for d.more() {
		offset := d.at
		name := string(d.key())
		if m[name] != nil {
			return d.errorAt(offset, fmt.Errorf("the key %q is given twice", name))
		}
		m[name] = appendCompact(nil, d.skip())
	}
	v.Set(reflect.ValueOf(m))
	return nil
}

func checkMembers(m members) error {
	for _, name := range slices.Sorted(maps.Keys(m)) {
		if !utf8.ValidString(name) || !utf8.Valid(m[name]) {
			return At(errNotUTF8, name)
		}
		if !json.Valid(m[name]) {
			return At(errors.New("it is not JSON"), name)
		}
	}
	return nil
}

func appendMembers(b []byte, m members) []byte {
	b = append(b, '{')
	for i, name := range slices.Sorted(maps.Keys(m)) {
		if i > 0 {
			b = append(b, ',')
		}
		b = appendCompact(append(AppendText(b, name), ':'), m[name])
	}
	return append(b, '}')
}

func appendCompact(b, valid []byte) []byte {
	buffer := bytes.NewBuffer(b)
	_ = json.Compact(buffer, valid)
	return buffer.Bytes()
}

func (d *decoder) binary(v reflect.Value, limits Limits) error {
	var spelt struct {
		Base64 string `json:"base64" is:"required"`
	}
	if err := d.object(reflect.ValueOf(&spelt).Elem()); err != nil {
		return err
	}
	data, err := base64.StdEncoding.DecodeString(spelt.Base64)
	if err != nil {
		return err
	}
	v.SetString(string(data))
	return limits.checkText(v.String())
}

// AppendBinary appends any bytes: as a JSON string if they are UTF-8, and otherwise in base 64.
func AppendBinary(b []byte, s string) []byte {
	if utf8.ValidString(s) {
		return AppendText(b, s)
	}
	return append(base64.StdEncoding.AppendEncode(append(b, `{"base64":"`...), []byte(s)), `"}`...)
}
