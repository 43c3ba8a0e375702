package wire

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// Members of a running room hold its key, so its code may never change.
func TestAKeysCodeIsPinned(t *testing.T) {
	if got := CodeOf("key"); got != "FMK6FX" {
		t.Error(got)
	}
}

func TestACodeIsReadAsPeopleTypeIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		code := CodeOf(rapid.String().Draw(t, "key"))
		at, gap := rapid.IntRange(0, CodeLength).Draw(t, "at"), rapid.SampledFrom([]string{"", " ", "-", "–", "\u00a0", "\r\n"}).Draw(t, "gap")
		if got, err := ParseCode(strings.ToLower(code[:at]) + gap + code[at:]); got != code {
			t.Fatalf("%s was read as %q, %v", code, got, err)
		}
	})
}

func TestBadRequests(t *testing.T) {
	for says, request := range map[string]Request{
		"only one":      {Match: 2, Create: 2},
		"ask for only":  {Match: 2, Code: "CFHJKL"},
		"neither lists": {Code: "CFHJKL", Listed: true},
		`"CFH0KL"`:      {Code: "CFH0KL"},
		`"CFHJK"`:       {Code: "CFHJK"},
		"not -1":        {Match: -1},
		"not 1001":      {Create: 1001},
		"name is empty": {Properties: Properties{"": "x"}},
		"equals":        {Properties: Properties{"a=b": "x"}},
		"printable":     {Properties: Properties{"a": "\x1b"}},
		"limit of 512":  {Properties: Properties{"a": strings.Repeat("x", MaxProperties)}},
	} {
		if err := request.Check(); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}

func TestTheLargestHelloFitsAProxysHeader(t *testing.T) {
	name := strings.Repeat("<", MaxName)
	hello := Hello{
		Version: Version, Name: name, Secret: make([]byte, SecretSize), Token: strings.Repeat("t", MaxToken), Pass: strings.Repeat("p", 400),
		Return: Return{Peers: MaxMembers, Settings: Settings{
			Key: strings.Repeat("k", 26), Stamp: 1<<64 - 1, Code: "CFHJKL", Size: MaxMembers, Matched: true, Listed: true, Closed: true,
			Properties: Properties{"p": strings.Repeat("x", MaxProperties-len(`{"p":""}`))},
		}},
	}
	if size := len("Sec-WebSocket-Protocol: " + strings.Join(hello.Subprotocols(), ", ")); size > 8<<10 || hello.Check() != nil {
		t.Errorf("it takes %d bytes: %v", size, hello.Check())
	}
}

func FuzzParseCode(f *testing.F) {
	f.Add("cfh-jkl")
	f.Fuzz(func(t *testing.T, text string) {
		code, err := ParseCode(text)
		if again, _ := ParseCode(code); err == nil && (again != code || len(code) != CodeLength) {
			t.Errorf("%q was read as %q, and that as %q", text, code, again)
		}
	})
}
