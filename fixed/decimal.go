package fixed

import (
	"errors"
	"fmt"
	"strconv"
)

// The errors that Parse wraps.
var (
	ErrSyntax = errors.New("not a decimal number")
	ErrRange  = errors.New("outside the range of ±2147483648")
)

// Parse returns the Num nearest to a decimal such as "-12.5" or "1.25e3", with
// halves away from zero. Every digit counts, however many there are.
func Parse(s string) (Num, error) { return parse(s) }

func parse[Text string | []byte](s Text) (Num, error) {
	negative, rest := cutSign(s)
	whole, rest := cutDigits(rest)
	var fraction Text
	if len(rest) > 0 && rest[0] == '.' {
		fraction, rest = cutDigits(rest[1:])
	}
	exponent, ok := parseExponent(rest)
	if !ok || len(whole)+len(fraction) == 0 {
		return 0, fmt.Errorf("%.40q is %w", string(s), ErrSyntax)
	}
	magnitude, fits := fromDigits(whole, fraction, exponent)
	if n, ok := signed(magnitude, negative); ok && fits {
		return n, nil
	}
	return 0, fmt.Errorf("%.40q is %w", string(s), ErrRange)
}

// fromDigits returns whole.fraction × 10^exponent as a raw count.
func fromDigits[Text string | []byte](whole, fraction Text, exponent int64) (raw uint64, fits bool) {
	count := int64(len(whole) + len(fraction))
	digit := func(i int64) uint64 {
		switch {
		case i < 0 || i >= count:
			return 0
		case i < int64(len(whole)):
			return uint64(whole[i] - '0')
		default:
			return uint64(fraction[i-int64(len(whole))] - '0')
		}
	}
	// Eleven places past either end, any digit overflows or vanishes.
	point := min(max(int64(len(whole))+exponent, -11), count+11)
	var units, halfSteps uint64
	for i := range max(point, 0) {
		if units = units*10 + digit(i); units > 1<<31 {
			return 0, false
		}
	}
	// Nested floors are the floor of the whole, so this is exact.
	for i := count - 1; i >= point; i-- {
		halfSteps = (digit(i)<<(FracBits+1) + halfSteps) / 10
	}
	return units<<FracBits + (halfSteps+1)>>1, true
}

func cutSign[Text string | []byte](s Text) (negative bool, rest Text) {
	if len(s) > 0 && (s[0] == '-' || s[0] == '+') {
		return s[0] == '-', s[1:]
	}
	return false, s
}

func cutDigits[Text string | []byte](s Text) (digits, rest Text) {
	n := 0
	for n < len(s) && '0' <= s[n] && s[n] <= '9' {
		n++
	}
	return s[:n], s[n:]
}

// parseExponent reads what ends a number: nothing, or such as "e-3".
func parseExponent[Text string | []byte](s Text) (exponent int64, ok bool) {
	if len(s) == 0 {
		return 0, true
	}
	negative, rest := cutSign(s[1:])
	digits, rest := cutDigits(rest)
	for i := range len(digits) {
		exponent = min(exponent*10+int64(digits[i]-'0'), 1<<48)
	}
	if negative {
		exponent = -exponent
	}
	return exponent, (s[0] == 'e' || s[0] == 'E') && len(digits) > 0 && len(rest) == 0
}

// String returns the shortest decimal that Parse turns back into a.
func (a Num) String() string { return string(a.appendDecimal(make([]byte, 0, 24), 1)) }

// ExactString returns a's exact value, which takes up to 32 decimals.
func (a Num) ExactString() string { return string(a.appendDecimal(make([]byte, 0, 48), 0)) }

// appendDecimal writes digits until they are nearer to a than the tolerance,
// which is in half ULPs.
func (a Num) appendDecimal(b []byte, tolerance uint64) []byte {
	if a < 0 {
		b = append(b, '-')
	}
	b = strconv.AppendUint(b, a.magnitude()>>FracBits, 10)
	const unit = 1 << (FracBits + 1)
	rest := a.magnitude() << 1 % unit
	if rest != 0 {
		b = append(b, '.')
	}
	for rest != 0 {
		digit := '0' + byte(rest*10/unit)
		rest, tolerance = rest*10%unit, tolerance*10
		if min(rest, unit-rest) < tolerance {
			return append(b, digit+byte(2*rest/unit))
		}
		b = append(b, digit)
	}
	return b
}

// AppendText appends what String returns.
func (a Num) AppendText(b []byte) ([]byte, error) { return a.appendDecimal(b, 1), nil }

// MarshalText returns what String returns.
func (a Num) MarshalText() ([]byte, error) { return a.AppendText(nil) }

// UnmarshalText reads what Parse reads. On an error, a is unchanged.
func (a *Num) UnmarshalText(text []byte) error {
	n, err := parse(text)
	if err == nil {
		*a = n
	}
	return err
}

// MarshalJSON writes a as a JSON number.
func (a Num) MarshalJSON() ([]byte, error) { return a.MarshalText() }

// UnmarshalJSON reads a JSON number without going through a float. It also reads
// one in quotes, as programs write it whose own numbers would lose digits.
func (a *Num) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	if last := len(data) - 1; last > 0 && data[0] == '"' && data[last] == '"' {
		data = data[1:last]
	}
	return a.UnmarshalText(data)
}
