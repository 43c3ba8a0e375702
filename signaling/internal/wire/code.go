package wire

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strings"
	"unicode"
)

// CodeLength symbols of codeSymbols make a room's code, of which there are 64 million.
const CodeLength = 6

// codeSymbols leaves out what looks alike (0 and O, 1 and I, 5 and S), most of
// what rhymes (B, D, P; M and N), and the vowels, so that no code is a word.
const codeSymbols = "CFHJKLMQRTWXY2345679"

// CodeOf returns the code of the room with this key. A code does not reveal the
// key, and needs no server's memory.
func CodeOf(key string) string {
	sum := sha256.Sum256([]byte(key))
	number := binary.BigEndian.Uint64(sum[:])
	code := make([]byte, CodeLength)
	for i := range code {
		code[i] = codeSymbols[number%uint64(len(codeSymbols))]
		number /= uint64(len(codeSymbols))
	}
	return string(code)
}

// ParseCode reads a code as people type it: in either case, with any spaces and dashes.
func ParseCode(text string) (string, error) {
	code := strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.Is(unicode.Pd, r) {
			return -1
		}
		return unicode.ToUpper(r)
	}, text)
	if len(code) != CodeLength || strings.Trim(code, codeSymbols) != "" {
		return "", fmt.Errorf("%.20q is no room's code: a code is %d of the symbols %s", text, CodeLength, codeSymbols)
	}
	return code, nil
}
