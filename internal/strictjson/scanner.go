package strictjson

import (
	"bytes"
	"encoding/json"
	"unicode/utf8"
)

// scanner walks JSON that is known to be valid.
type scanner struct {
	data []byte
	at   int
}

// peek moves to the next token and returns its first byte.
func (s *scanner) peek() byte {
	for ; s.at < len(s.data); s.at++ {
		if c := s.data[s.at]; c > ' ' && c != ',' && c != ':' {
			return c
		}
	}
	return 0
}

// open enters a list or an object, if that is what comes next.
func (s *scanner) open(bracket byte) bool {
	if s.peek() != bracket {
		return false
	}
	s.at++
	return true
}

// more reports whether the list or object goes on, and leaves it if not.
func (s *scanner) more() bool { return !s.open(']') && !s.open('}') }

// skip returns the whole of the next value.
func (s *scanner) skip() []byte {
	s.peek()
	start := s.at
	for depth := 0; ; {
		switch s.peek() {
		case '[', '{':
			depth++
			s.at++
		case ']', '}':
			depth--
			s.at++
		case '"':
			s.skipString()
		default:
			for s.at < len(s.data) && !endsWord(s.data[s.at]) {
				s.at++
			}
		}
		if depth == 0 {
			return s.data[start:s.at]
		}
	}
}

func endsWord(c byte) bool { return c <= ' ' || c == ',' || c == ']' || c == '}' }

func (s *scanner) skipString() {
	for s.at++; s.data[s.at] != '"'; s.at++ {
		if s.data[s.at] == '\\' {
			s.at++
		}
	}
	s.at++
}

// text returns the content of the next value, which is a string.
func (s *scanner) text() []byte {
	quoted := s.skip()
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	var text string
	_ = json.Unmarshal(quoted, &text) // it is valid
	return []byte(text)
}

// key returns a field's name, and moves to its value.
func (s *scanner) key() []byte {
	name := s.text()
	s.peek()
	return name
}

// enter moves to the member of the next value that a name or an index selects.
func (s *scanner) enter(step any) bool {
	if name, ok := step.(string); ok {
		for found := s.open('{'); found && s.more(); s.skip() {
			if string(s.key()) == name {
				return true
			}
		}
		return false
	}
	for i, found := 0, s.open('['); found && s.more(); i++ {
		if step == i {
			return true
		}
		s.skip()
	}
	return false
}

// invalidUTF8 returns the offset of the first bad byte, or −1.
func invalidUTF8(data []byte) int {
	if utf8.Valid(data) {
		return -1
	}
	for offset := 0; ; {
		r, size := utf8.DecodeRune(data[offset:])
		if r == utf8.RuneError && size == 1 {
			return offset
		}
		offset += size
	}
}
