package strictjson

import (
	"iter"
	"math"
	"reflect"
	"strconv"
)

// Append appends the compact JSON of what pointer points to, in the order of
// the struct's fields and without those at their defaults. If Check passes the
// value, Decode reads it back exactly.
func (f *Format) Append(b []byte, pointer any) []byte {
	return f.append(b, reflect.ValueOf(pointer).Elem())
}

func (f *Format) append(b []byte, v reflect.Value) []byte {
	separate := func(b []byte) []byte {
		if last := b[len(b)-1]; last == '{' || last == '[' {
			return b
		}
		return append(b, ',')
	}
	switch v.Kind() {
	case reflect.Pointer:
		return f.append(b, v.Elem())
	case reflect.Struct:
		b = append(b, '{')
		for field, value := range f.present(v) {
			b = f.append(append(AppendText(separate(b), field.Name), ':'), value)
		}
		return append(b, '}')
	case reflect.Array, reflect.Slice:
		b = append(b, '[')
		for i := range v.Len() {
			b = f.append(separate(b), v.Index(i))
		}
		return append(b, ']')
	case reflect.Map:
		return appendMembers(b, v.Interface().(members))
	case reflect.String:
		return AppendBinary(b, v.String())
	case reflect.Bool:
		return strconv.AppendBool(b, v.Bool())
	default:
		n, notation := numberIn(v), byte('f')
		if n == 0 {
			return append(b, '0') // also for −0
		} else if math.Abs(n) < 1e-6 || math.Abs(n) >= 1e21 {
			notation = 'e'
		}
		return strconv.AppendFloat(b, n, notation, -1, 64)
	}
}

// AppendText appends a JSON string, with U+FFFD for bytes that are not UTF-8.
func AppendText(b []byte, s string) []byte {
	const hex = "0123456789abcdef"
	b = append(b, '"')
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			b = append(b, '\\', byte(r))
		case r < ' ':
			b = append(b, '\\', 'u', '0', '0', hex[r>>4], hex[r&15])
		default:
			b = append(b, string(r)...)
		}
	}
	return append(b, '"')
}

// Check holds a value that was built in Go to the limits and the Rule, as
// Decode would its JSON.
func (f *Format) Check(pointer any) error { return f.check(reflect.ValueOf(pointer).Elem(), Limits{}) }

func (f *Format) check(v reflect.Value, limits Limits) error {
	switch v.Kind() {
	case reflect.Pointer:
		return f.check(v.Elem(), limits)
	case reflect.Struct:
		for field, value := range f.present(v) {
			if err := f.check(value, field.Limits); err != nil {
				return At(err, field.Name)
			}
		}
		return f.judge(v)
	case reflect.Array, reflect.Slice:
		for i := range v.Len() {
			if err := f.check(v.Index(i), limits.inner()); err != nil {
				return At(err, i)
			}
		}
		if v.Kind() == reflect.Slice {
			return limits.Count.checkCount(v.Len())
		}
		return f.judge(v)
	case reflect.Map:
		return checkMembers(v.Interface().(members))
	case reflect.String:
		return limits.checkText(v.String())
	case reflect.Bool:
		return nil
	default:
		return limits.Range.check(numberIn(v))
	}
}

// present yields the fields of a struct that its JSON has.
func (f *Format) present(v reflect.Value) iter.Seq2[*Field, reflect.Value] {
	return func(yield func(*Field, reflect.Value) bool) {
		layout := f.Layout(v.Type())
		for i := range layout.Fields {
			field := &layout.Fields[i]
			value := v.FieldByIndex(field.Index)
			if (field.Required || !field.isDefault(value, layout)) && !yield(field, value) {
				return
			}
		}
	}
}

func (field *Field) isDefault(v reflect.Value, layout *Layout) bool {
	switch v.Kind() {
	case reflect.Slice, reflect.Map:
		return v.Len() == 0
	case reflect.Pointer:
		return v.IsNil()
	default:
		return field.omitZero && v.IsZero() || v.Equal(layout.Default.FieldByIndex(field.Index))
	}
}

func numberIn(v reflect.Value) float64 {
	switch {
	case v.CanInt():
		return float64(v.Int())
	case v.CanUint():
		return float64(v.Uint())
	default:
		return v.Float()
	}
}
