package strictjson

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
)

// Decode reads one JSON value into what pointer points to. Its error is an *Error.
func (f *Format) Decode(data []byte, pointer any) error {
	if err := CheckSyntax(data); err != nil {
		return err
	}
	d := decoder{f, scanner{data: data}}
	if err := d.value(reflect.ValueOf(pointer).Elem(), Limits{}); err != nil {
		return Locate(data, err)
	}
	return nil
}

type decoder struct {
	*Format
	scanner
}

func (d *decoder) value(v reflect.Value, limits Limits) error {
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return d.value(v.Elem(), limits)
	case reflect.Struct:
		return d.object(v)
	case reflect.Array:
		return d.array(v, limits)
	case reflect.Slice:
		if v.Type() == rawMessage {
			v.SetBytes(d.skip())
			return nil
		}
		return d.slice(v, limits)
	case reflect.Map:
		return d.members(v)
	case reflect.String:
		if limits.Binary && d.peek() == '{' {
			return d.binary(v, limits)
		}
		if d.peek() != '"' {
			return d.mismatch("text in quotes")
		}
		v.SetString(string(d.text()))
		return limits.checkText(v.String())
	case reflect.Bool:
		if d.peek() != 't' && d.peek() != 'f' {
			return d.mismatch("true or false")
		}
		v.SetBool(d.skip()[0] == 't')
		return nil
	default:
		return d.number(v, limits)
	}
}

func (d *decoder) number(v reflect.Value, limits Limits) error {
	if c := d.peek(); c != '-' && (c < '0' || c > '9') {
		return d.mismatch("a number")
	}
	token := d.skip()
	n, err := strconv.ParseFloat(string(token), 64)
	if err != nil {
		return fmt.Errorf("%.30s is too large a number", token)
	}
	if err := limits.Range.check(n); err != nil {
		return err
	}
	switch {
	case v.CanFloat():
		v.SetFloat(n)
	case n != math.Trunc(n):
		return fmt.Errorf("%v is not a whole number", n)
	case v.CanInt() && math.Abs(n) <= 1<<53 && !v.OverflowInt(int64(n)):
		v.SetInt(int64(n))
	case v.CanUint() && n >= 0 && n <= 1<<53 && !v.OverflowUint(uint64(n)):
		v.SetUint(uint64(n))
	default:
		return fmt.Errorf("%v is out of range", n)
	}
	return nil
}

func (d *decoder) array(v reflect.Value, limits Limits) error {
	if !d.open('[') {
		return d.mismatch(fmt.Sprintf("a list of %d numbers", v.Len()))
	}
	count := 0
	for ; d.more(); count++ {
		if count >= v.Len() {
			d.skip()
		} else if err := d.value(v.Index(count), limits.inner()); err != nil {
			return At(err, count)
		}
	}
	if count != v.Len() {
		return fmt.Errorf("want %d numbers, not %d", v.Len(), count)
	}
	return d.judge(v)
}

func (d *decoder) slice(v reflect.Value, limits Limits) error {
	if !d.open('[') {
		return d.mismatch("a list")
	}
	v.Set(reflect.MakeSlice(v.Type(), 0, 0))
	count := 0
	for ; d.more(); count++ {
		if limits.Count != nil && float64(count) >= limits.Count.Max {
			d.skip() // the rest is only counted, for the error
			continue
		}
		v.Grow(1)
		v.SetLen(count + 1)
		if err := d.value(v.Index(count), limits.inner()); err != nil {
			return At(err, count)
		}
	}
	return limits.Count.checkCount(count)
}

func (d *decoder) object(v reflect.Value) error {
	if !d.open('{') {
		return d.mismatch("an object in braces")
	}
	layout := d.Layout(v.Type())
	v.Set(layout.Default)
	var seen uint64
	for d.more() {
		offset := d.at
		name := d.key()
		i := slices.IndexFunc(layout.Fields, func(f Field) bool { return f.Name == string(name) })
		switch {
		case i < 0:
			return d.errorAt(offset, Unknown("field", string(name), layout.names()))
		case seen&(1<<i) != 0:
			return d.errorAt(offset, fmt.Errorf("the field %q is given twice", name))
		}
		seen |= 1 << i
		field := &layout.Fields[i]
		if field.nullable && d.peek() == 'n' {
			d.skip()
		} else if err := d.value(v.FieldByIndex(field.Index), field.Limits); err != nil {
			return At(err, field.Name)
		}
	}
	for i := range layout.Fields {
		if layout.Fields[i].Required && seen&(1<<i) == 0 {
			return fmt.Errorf("the field %q is missing", layout.Fields[i].Name)
		}
	}
	return d.judge(v)
}

func (l *Layout) names() []string {
	names := make([]string, len(l.Fields))
	for i, field := range l.Fields {
		names[i] = field.Name
	}
	return names
}

func (d *decoder) mismatch(want string) error {
	switch d.peek() {
	case '{':
		return fmt.Errorf("want %s, not an object", want)
	case '[':
		return fmt.Errorf("want %s, not a list", want)
	default:
		return fmt.Errorf("want %s, not %.40s", want, d.skip())
	}
}

// Member returns the value of one field of an object, or nil if data is not an
// object or lacks it. CheckSyntax must have passed data.
func Member(data []byte, name string) []byte {
	s := scanner{data: data}
	if !s.enter(name) {
		return nil
	}
	return s.skip()
}

// CheckSyntax returns an *Error unless data is one JSON value in UTF-8.
func CheckSyntax(data []byte) error {
	s := scanner{data: data}
	if offset := invalidUTF8(data); offset >= 0 {
		return s.errorAt(offset, errNotUTF8)
	}
	if json.Valid(data) {
		return nil
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return s.errorAt(0, errors.New("it is empty: want a JSON object"))
	}
	var syntax *json.SyntaxError
	if err := json.Unmarshal(data, new(json.RawMessage)); !errors.As(err, &syntax) {
		return s.errorAt(0, err)
	}
	offset := max(int(syntax.Offset)-1, 0)
	return s.errorAt(offset, errors.New("not JSON: "+explain(syntax, data[:offset], data[offset:])))
}
