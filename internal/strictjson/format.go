// Package strictjson reads JSON that people wrote into tagged structs, and says
// exactly what is wrong with it.
//
// Where encoding/json shrugs, it refuses: an unknown, repeated or missing field,
// a null, an array of the wrong length, a number out of range. Errors give the
// path to the value and its line, and the nearest right spelling.
//
// A field is tagged `json:"name"`, or `json:"name,omitzero"` if Go's zero value
// stands for the default. With `is:"required"` it must be there, and with
// `is:"nullable"` null stands for the default. `range:"key"` limits every number
// in it, `count:"key"` the length of a string or slice, and `oneof:"a,b"` a
// string; the keys are those of Format.Ranges. Embedded structs are flattened.
//
// A string that `is:"binary"` may hold any bytes, spelt {"base64":"…"} unless they
// are UTF-8. A map[string]json.RawMessage is an object with any members.
package strictjson

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

// Format holds the rules of one family of types. It is safe for concurrent use.
type Format struct {
	// Ranges are the limits that tags name.
	Ranges map[string]Range
	// Defaults has, for any struct type, the value whose fields stand for absent ones.
	Defaults []any
	// Rule, if set, judges every complete struct and array, given a pointer to it.
	Rule func(pointer any) error

	layouts sync.Map // reflect.Type to *Layout
}

// Range is the numbers from Min to Max.
type Range struct {
	Min, Max float64
	Unit     string
	// OrZero admits 0 too, where that has a meaning of its own.
	OrZero bool
}

func (r *Range) check(n float64) error {
	if r == nil || n >= r.Min && n <= r.Max || r.OrZero && n == 0 {
		return nil
	}
	return fmt.Errorf("%v is out of range: use %v", n, r)
}

func (r *Range) checkCount(n int) error {
	if r.check(float64(n)) != nil {
		return fmt.Errorf("has %d %s: use %v", n, r.Unit, r)
	}
	return nil
}

func (r *Range) String() string {
	plain := func(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }
	text := strings.TrimSpace(plain(r.Min) + " to " + plain(r.Max) + " " + r.Unit)
	if r.OrZero {
		return "0, or " + text
	}
	return text
}

// Layout is how a struct is spelled.
type Layout struct {
	Fields  []Field
	Default reflect.Value
}

// Field is how one field of a struct is spelled.
type Field struct {
	Name     string
	Index    []int
	Required bool
	Limits

	omitZero, nullable bool
}

// Limits are those of a field. Nil means none.
type Limits struct {
	Range, Count *Range
	OneOf        []string
	Binary       bool
}

// inner returns the limits of a list's elements.
func (l Limits) inner() Limits { return Limits{Range: l.Range} }

func (l Limits) checkText(s string) error {
	if !l.Binary && !utf8.ValidString(s) {
		return errNotUTF8
	}
	if l.OneOf != nil && !slices.Contains(l.OneOf, s) {
		return Unknown("value", s, l.OneOf)
	}
	return l.Count.checkCount(len(s))
}

// Layout returns the layout of a struct type.
func (f *Format) Layout(t reflect.Type) *Layout {
	if known, ok := f.layouts.Load(t); ok {
		return known.(*Layout)
	}
	layout := &Layout{Default: reflect.Zero(t)}
	for _, value := range f.Defaults {
		if reflect.TypeOf(value) == t {
			layout.Default = reflect.ValueOf(value)
		}
	}
	for _, field := range reflect.VisibleFields(t) {
		if field.Tag.Get("json") != "" {
			layout.Fields = append(layout.Fields, f.field(field))
		}
	}
	f.layouts.Store(t, layout)
	return layout
}

func (f *Format) field(from reflect.StructField) Field {
	words := strings.Split(from.Tag.Get("json"), ",")
	field := Field{
		Name:     words[0],
		Index:    from.Index,
		Required: from.Tag.Get("is") == "required",
		Limits:   Limits{Range: f.rangeNamed(from.Tag.Get("range")), Count: f.rangeNamed(from.Tag.Get("count"))},
		omitZero: slices.Contains(words[1:], "omitzero"),
		nullable: from.Tag.Get("is") == "nullable",
	}
	field.Binary = from.Tag.Get("is") == "binary"
	if values := from.Tag.Get("oneof"); values != "" {
		field.OneOf = strings.Split(values, ",")
	}
	return field
}

func (f *Format) rangeNamed(key string) *Range {
	if key == "" {
		return nil
	}
	r, ok := f.Ranges[key]
	if !ok {
		panic("strictjson: a tag names the unknown range " + key)
	}
	return &r
}

func (f *Format) judge(v reflect.Value) error {
	if f.Rule == nil {
		return nil
	}
	return f.Rule(v.Addr().Interface())
}

var rawMessage = reflect.TypeFor[json.RawMessage]()
