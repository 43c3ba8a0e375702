package server

import (
	"bytes"
	"log/slog"
	"maps"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/baton/baton/signaling"
)

var testSecret = []byte("a secret for tests only")

func TestOnlyAValidTokenGetsInAndNoneIsLogged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log bytes.Buffer
		s := newSite(t, Config{Secret: testSecret, Log: slog.New(slog.NewTextHandler(&log, nil))})
		soon := time.Now().Add(time.Minute)
		signed := func(method jwt.SigningMethod, key any, exp any) string {
			return must(jwt.NewWithClaims(method, jwt.MapClaims{"room": "yard", "sub": "a", "exp": exp}).SignedString(key))
		}
		endless := must(jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.MapClaims{"room": "yard", "sub": "a"}).SignedString(testSecret))
		for _, c := range [][2]string{
			{"", "token is required"},
			{"rubbish", "token is not a well-formed"},
			{endless, "token has no expiry"},
			{signed(jwt.SigningMethodHS256, []byte("another secret"), soon.Unix()), "token is not signed"},
			{signed(jwt.SigningMethodHS512, testSecret, soon.Unix()), "token is not signed"},
			{signed(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, soon.Unix()), "token is not signed"},
			{sign(testSecret, "yard", "a", time.Now().Add(-clockLeeway-time.Second)), "token has expired"},
			{sign(testSecret, "garage", "a", soon), "token is not for the room"},
			{sign(testSecret, "yard", "b", soon), "token is not for the name"},
		} {
			if refusal := s.refuses(newClient("yard", "a", c[0]), signaling.ErrToken); !strings.Contains(refusal.Reason, c[1]) {
				t.Errorf("got %q, want %q", refusal.Reason, c[1])
			}
		}
		s.admits(newClient("yard", "a", signed(jwt.SigningMethodHS256, testSecret, soon.Unix())))
		s.Close()
		// Every JWT, and the hello around it, begins with `{"` in base64. A peer
		// that was sent away has left for that cause, not for an EOF.
		if text := log.String(); strings.Contains(text, "eyJ") || !strings.Contains(text, "joined") || strings.Contains(text, "EOF") {
			t.Errorf("the log is:\n%s", text)
		}
	})
}

func TestAPeerOutlivesItsTokenAndItsServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config := Config{Secret: testSecret, PingInterval: 10 * time.Minute}
		token := must(NewToken(testSecret, "yard", "a", time.Now().Add(time.Minute)))
		first := newSite(t, config)
		a := first.admits(newClient("yard", "a", token))
		time.Sleep(3 * passLifetime)
		if err := a.ended(); err != nil {
			t.Fatal(err)
		}
		first.Close()

		restarted := newSite(t, config)
		restarted.refuses(newClient("yard", "a", token), signaling.ErrToken)
		restarted.admits(a.client).Close()
		time.Sleep(passLifetime + clockLeeway + time.Second)
		restarted.refuses(a.client, signaling.ErrToken)
	})
}

func TestAPassServesOnlyItsOwnInstanceAndRoom(t *testing.T) {
	now, hello := time.Now(), helloFrom("a")
	hello.Pass = newPass(testSecret, "yard", hello.Peer(), now)
	if err := authorise(testSecret, "yard", hello, now); err != nil {
		t.Error(err)
	}
	if authorise(testSecret, "garage", hello, now) == nil {
		t.Error("the pass opened another room")
	}
	hello.Secret[0]++
	hello.Token = hello.Pass
	if authorise(testSecret, "yard", hello, now) == nil {
		t.Error("the pass let another instance in")
	}
}

func TestOneTokenIsOneTURNUserHoweverOftenItJoins(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, Config{Secret: testSecret, ICEServers: func(user string, _ time.Time) []signaling.ICEServer {
			return []signaling.ICEServer{{URLs: []string{"turn:turn.test"}, Username: user}}
		}})
		user := func(room, name string) string {
			g := s.admits(newClient(room, name, sign(testSecret, room, name, time.Now().Add(time.Minute))))
			defer g.Close()
			return g.welcome.ICEServers[0].Username
		}
		first := user("yard", "ab")
		if again := user("yard", "ab"); again != first {
			t.Errorf("first %s, then %s", first, again)
		}
		if user("yard", "b") == first || user("garage", "ab") == first || user("yarda", "b") == first {
			t.Errorf("another peer is %s too", first)
		}
	})
}

func TestTokensAsLobbiesWriteThem(t *testing.T) {
	now := time.Now()
	for _, c := range []struct {
		claims jwt.MapClaims
		says   string
	}{
		{jwt.MapClaims{"sub": uint64(76561198000000001), "room": 7}, ""},
		{jwt.MapClaims{"jti": 1, "iss": 2, "aud": 3, "iat": "today"}, ""},
		{jwt.MapClaims{"exp": float64(now.Unix()) + 60.5}, ""},
		{jwt.MapClaims{"nbf": now.Unix() + 50, "iat": now.Unix() + 50}, ""},
		{jwt.MapClaims{"exp": now.Unix() - 50}, ""},
		{jwt.MapClaims{"exp": now.Unix() - 70}, "expired"},
		{jwt.MapClaims{"nbf": now.Unix() + 70}, "not valid yet"},
		{jwt.MapClaims{"sub": uint64(76561198000000002)}, "not for the name"},
		{jwt.MapClaims{"sub": nil}, `no "sub" claim`},
		{jwt.MapClaims{"room": []string{"7"}}, `"room" claim is neither`},
		{jwt.MapClaims{"exp": "2030-01-01"}, "not a number of seconds"},
	} {
		claims := jwt.MapClaims{"room": "7", "sub": "76561198000000001", "exp": now.Unix() + 60}
		maps.Copy(claims, c.claims)
		token := must(jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString(testSecret))
		err := verify(testSecret, token, "7", "76561198000000001", now)
		if (err == nil) != (c.says == "") || err != nil && !strings.Contains(err.Error(), c.says) {
			t.Errorf("%v: got %v, want %q", c.claims, err, c.says)
		}
	}
}
