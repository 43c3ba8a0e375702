package strictjson

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

var errNotUTF8 = errors.New("the text is not UTF-8")

// Error is a fault in one value.
type Error struct {
	// Path leads to the value, by field names and list indexes.
	Path []any
	// Line and Column count from 1, and are 0 for a value that was not read from text.
	Line, Column int
	Err          error
}

func (e *Error) Error() string {
	if len(e.Path) == 0 {
		return e.Err.Error()
	}
	var path strings.Builder
	for _, step := range e.Path {
		if index, ok := step.(int); ok {
			fmt.Fprintf(&path, "[%d]", index)
		} else {
			fmt.Fprintf(&path, ".%s", step)
		}
	}
	return strings.TrimPrefix(path.String(), ".") + ": " + e.Err.Error()
}

func (e *Error) Unwrap() error { return e.Err }

// At says that err is about the value further in that a path leads to. It
// passes nil on.
func At(err error, path ...any) error {
	if err == nil {
		return nil
	}
	inner := asError(err)
	inner.Path = slices.Concat(path, inner.Path)
	return inner
}

func asError(err error) *Error {
	var known *Error
	if errors.As(err, &known) {
		return known
	}
	return &Error{Err: err}
}

// Locate gives err the place of its value in data, which CheckSyntax must have
// passed. A value that is absent is placed at what would have held it.
func Locate(data []byte, err error) *Error {
	located := asError(err)
	if located.Line == 0 {
		s := scanner{data: data}
		s.peek()
		offset := s.at
		for i := 0; i < len(located.Path) && s.enter(located.Path[i]); i++ {
			offset = s.at
		}
		located.Line, located.Column = s.place(offset)
	}
	return located
}

func (s *scanner) errorAt(offset int, err error) error {
	line, column := s.place(offset)
	return &Error{Line: line, Column: column, Err: err}
}

// place takes LF, CRLF and a lone CR alike for the end of a line.
func (s *scanner) place(offset int) (line, column int) {
	before := s.data[:offset]
	count := func(ending string) int { return bytes.Count(before, []byte(ending)) }
	return 1 + count("\n") + count("\r") - count("\r\n"), 1 + utf8.RuneCount(before[bytes.LastIndexAny(before, "\r\n")+1:])
}

// explain puts the commonest slips in plain words.
func explain(err *json.SyntaxError, before, rest []byte) string {
	starts := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(p string) bool { return bytes.HasPrefix(rest, []byte(p)) })
	}
	switch {
	case strings.Contains(err.Error(), "unexpected end"):
		return "it ends too soon: is it cut off?"
	case strings.Contains(err.Error(), "max depth"):
		return "it is nested too deeply"
	case starts("//", "/*", "#"):
		return "only a scene file has comments, and they start with // or /*"
	case starts("]", "}") && bytes.HasSuffix(bytes.TrimSpace(before), []byte(",")):
		return "remove the comma before this bracket"
	case starts("NaN", "Infinity"):
		return "NaN and Infinity are not numbers"
	case starts("'", "“", "”"):
		return `use straight double quotes (")`
	default:
		return err.Error()
	}
}

// Unknown returns the error for a word that is none of the known ones. It names
// the nearest, or all of them if none is near.
func Unknown(what, word string, known []string) error {
	const longest = 40
	lower := strings.ToLower(word[:min(len(word), longest)])
	best, least := "", 2+len(lower)/4
	for _, candidate := range known {
		distance := editDistance(lower, candidate)
		if min(len(lower), len(candidate)) >= 3 && (strings.HasPrefix(lower, candidate) || strings.HasPrefix(candidate, lower)) {
			distance = min(distance, 1+len(lower)/4) // "position" for "pos"
		}
		if distance < least {
			best, least = candidate, distance
		}
	}
	if best == "" {
		return fmt.Errorf("unknown %s %.*q: use one of %s", what, longest, word, strings.Join(known, ", "))
	}
	return fmt.Errorf("unknown %s %.*q: did you mean %q?", what, longest, word, best)
}

// editDistance counts insertions, deletions, changes and swaps of neighbours.
func editDistance(a, b string) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			switch {
			case i == 0 || j == 0:
				d[i][j] = i + j
			case a[i-1] == b[j-1]:
				d[i][j] = d[i-1][j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				d[i][j] = 1 + min(d[i-1][j], d[i][j-1], d[i-2][j-2])
			default:
				d[i][j] = 1 + min(d[i-1][j], d[i][j-1], d[i-1][j-1])
			}
		}
	}
	return d[len(a)][len(b)]
}

// CheckRotation refuses a quaternion that is too short to be meant as one.
func CheckRotation(q [4]float64) error {
	// The conversions keep the sum from being fused, so every machine agrees.
	if float64(q[0]*q[0])+float64(q[1]*q[1])+float64(q[2]*q[2])+float64(q[3]*q[3]) < 0.25 {
		return fmt.Errorf("%v is not a rotation: want a quaternion [x,y,z,w] of length 1", q)
	}
	return nil
}
