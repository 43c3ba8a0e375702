package strictjson

import (
	"bytes"
	"unicode/utf8"
)

// BlankComments returns a copy of data with spaces for its comments and trailing
// commas. Every other character keeps its line and column.
func BlankComments(data []byte) []byte {
	out := make([]byte, 0, len(data))
	// comma is the place of one that follows a value, with only blanks since.
	comma, last := -1, byte('[')
	for len(data) > 0 {
		n := commentLength(data)
		for _, r := range string(data[:n]) {
			if r != '\n' && r != '\r' {
				r = ' '
			}
			out = utf8.AppendRune(out, r)
		}
		if n > 0 {
			data = data[n:]
			continue
		}
		n = 1
		switch c := data[0]; c {
		case ' ', '\t', '\n', '\r':
		case ',':
			comma = len(out)
			if last == '[' || last == '{' || last == ',' {
				comma = -1
			}
			last = c
		default:
			if comma >= 0 && (c == ']' || c == '}') {
				out[comma] = ' '
			} else if c == '"' {
				n = stringLength(data)
			}
			comma, last = -1, c
		}
		out, data = append(out, data[:n]...), data[n:]
	}
	return out
}

// commentLength is zero unless data starts with a comment.
func commentLength(data []byte) int {
	switch {
	case bytes.HasPrefix(data, []byte("//")):
		if end := bytes.IndexAny(data, "\r\n"); end >= 0 {
			return end
		}
		return len(data)
	case bytes.HasPrefix(data, []byte("/*")):
		if end := bytes.Index(data[2:], []byte("*/")); end >= 0 {
			return end + 4
		}
		return len(data) // what is missing is reported as cut off
	}
	return 0
}

func stringLength(data []byte) int {
	for i := 1; i < len(data); i++ {
		switch data[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return len(data)
}
