package fixed

import (
	"encoding/json"
	"errors"
	"math/big"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestPrintingIsExactAndShortest(t *testing.T) {
	for _, a := range samples(5000, 7) {
		value := new(big.Rat).SetFrac(raw(a), raw(One))
		if printed, _ := new(big.Rat).SetString(a.ExactString()); printed.Cmp(value) != 0 {
			t.Fatalf("raw %d prints exactly as %s", a, a.ExactString())
		}
		if back, err := Parse(a.String()); back != a || err != nil {
			t.Fatalf("raw %d prints as %s, which parses as %d, %v", a, a, back, err)
		}
		if _, decimals, ok := strings.Cut(a.String(), "."); ok {
			if back, err := Parse(value.FloatString(len(decimals) - 1)); back == a && err == nil {
				t.Fatalf("%s could be shorter", a)
			}
		}
	}
}

// checkParse compares Parse with math/big on a well-formed decimal.
func checkParse(t interface{ Fatalf(string, ...any) }, s string) {
	value, _ := new(big.Rat).SetString(s)
	want, _ := new(big.Int).SetString(value.Mul(value, big.NewRat(int64(One), 1)).FloatString(0), 10)
	got, err := Parse(s)
	if want.IsInt64() && (err != nil || got != wrapped(want)) || !want.IsInt64() && !errors.Is(err, ErrRange) {
		t.Fatalf("Parse(%q) = raw %d, %v; want %d", s, got, err, want)
	}
}

const decimalPattern = `[-+]?([0-9]{1,12}\.?|[0-9]{0,11}\.[0-9]{1,45})([eE][-+]?[0-9]{1,2})?`

func TestParseMatchesBig(t *testing.T) {
	const halfULP = "0.000000000116415321826934814453125"
	for _, s := range []string{
		halfULP, "-" + halfULP, halfULP[:len(halfULP)-1] + "49999", "2147483648", "-2147483648",
		"2147483647.9999999999", "-2147483648.0000000002", "0e99", "0.000000000000000000001e25",
	} {
		checkParse(t, s)
	}
	rapid.Check(t, func(t *rapid.T) { checkParse(t, rapid.StringMatching(decimalPattern).Draw(t, "s")) })
	for _, s := range []string{"", "-", ".", "e1", "1e", "1e+", "1.2.3", " 1", "1 ", "0x10", "NaN", "1_0", "1x1"} {
		if _, err := Parse(s); !errors.Is(err, ErrSyntax) {
			t.Errorf("Parse(%q) gives %v", s, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, s := range []string{"-12.5", "1e99999999999999999999", "1e-99999999999999999999", "+.5E+3"} {
		f.Add(s)
	}
	wellFormed := regexp.MustCompile("^" + decimalPattern + "$")
	f.Fuzz(func(t *testing.T, s string) {
		if wellFormed.MatchString(s) {
			checkParse(t, s)
		} else if a, err := Parse(s); err == nil {
			checkParse(t, a.String())
		}
	})
}

func TestJSONKeepsEveryBit(t *testing.T) {
	want := Vec3{MaxNum, Ratio(-1, 8), MinNum}
	data, err := json.Marshal(want)
	if string(data) != `{"X":2147483647.9999999998,"Y":-0.125,"Z":-2147483648}` || err != nil {
		t.Fatalf("marshalled as %s, %v", data, err)
	}
	for _, data := range []string{string(data), `{"X":"2147483647.9999999998","Y":-125e-3,"Z":-2147483648,"Z":null}`} {
		var got Vec3
		if err := json.Unmarshal([]byte(data), &got); got != want || err != nil {
			t.Errorf("%s unmarshals as %v, %v", data, got, err)
		}
	}
	if err := json.Unmarshal([]byte(`{"X":1e10}`), &want); !errors.Is(err, ErrRange) || want.X != MaxNum {
		t.Errorf("a number out of range gives %v and leaves %v", err, want.X)
	}
}
