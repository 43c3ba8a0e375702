package server

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/baton/baton/signaling/internal/wire"
)

// NewToken returns a token that admits one name to one room, or to the rooms of
// one game, until it expires: an HS256 JWT with the claims room, sub and exp. A
// peer that got in may stay, and reconnect, after that.
func NewToken(secret []byte, room, name string, expiry time.Time) (string, error) {
	if err := cmp.Or(checkSecret(secret), wire.CheckName("room", room), wire.CheckName("peer", name)); err != nil {
		return "", err
	}
	return sign(secret, room, name, expiry), nil
}

func checkSecret(secret []byte) error {
	if len(secret) < minSecret {
		return fmt.Errorf("the secret has %d bytes and needs at least %d", len(secret), minSecret)
	}
	return nil
}

// newPass returns a token that only one instance of a peer can use. It needs no
// memory, so it also works on another server and after a restart.
func newPass(secret []byte, room string, peer wire.Peer, now time.Time) string {
	return sign(passKey(secret, peer), room, peer.Name, now.Add(passLifetime))
}

func passKey(secret []byte, peer wire.Peer) []byte {
	mac := hmac.New(sha256.New, secret)
	fmt.Fprintf(mac, "baton pass %d", peer.Instance)
	return mac.Sum(nil)
}

func sign(key []byte, room, name string, expiry time.Time) string {
	claims := jwt.MapClaims{"room": room, "sub": name, "exp": expiry.Unix()}
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString(key)
	if err != nil {
		panic(err) // HMAC takes any key.
	}
	return token
}

// authorise accepts a hello with a valid pass or a valid token.
func authorise(secret []byte, room string, hello wire.Hello, now time.Time) error {
	if verify(passKey(secret, hello.Peer()), hello.Pass, room, hello.Name, now) == nil {
		return nil
	}
	return verify(secret, hello.Token, room, hello.Name, now)
}

// authoriseList accepts a token for the game, in any name. The rooms that URLs
// name are no game's, and any valid token lists them.
func authoriseList(secret []byte, game, token string, now time.Time) error {
	claims, err := parse(secret, token, now)
	if err != nil || game == "" {
		return err
	}
	return expect(claims, "room", "game", game)
}

func verify(key []byte, token, room, name string, now time.Time) error {
	claims, err := parse(key, token, now)
	if err != nil {
		return err
	}
	return cmp.Or(expect(claims, "room", "room", room), expect(claims, "sub", "name", name))
}

// expect compares a claim as text. Many lobbies number their players and rooms.
func expect(claims jwt.MapClaims, claim, meaning, want string) error {
	switch value := claims[claim].(type) {
	case nil:
		return fmt.Errorf("the token has no %q claim, which should be the %s", claim, meaning)
	case string, json.Number:
		if fmt.Sprint(value) != want {
			return fmt.Errorf("the token is not for the %s %.64q", meaning, want)
		}
		return nil
	default:
		return fmt.Errorf("the token's %q claim is neither text nor a number", claim)
	}
}

// parse checks a token's signature and times, and no other claim. It words its
// errors itself, so that no part of a token reaches the log.
func parse(key []byte, token string, now time.Time) (jwt.MapClaims, error) {
	if token == "" {
		return nil, errors.New("a token is required")
	}
	claims := jwt.MapClaims{}
	_, err := jwt.ParseWithClaims(token, claims, func(*jwt.Token) (any, error) { return key, nil },
		jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Alg()}),
		jwt.WithJSONNumber(),
		jwt.WithExpirationRequired(),
		jwt.WithLeeway(clockLeeway),
		jwt.WithTimeFunc(func() time.Time { return now }))
	switch {
	case errors.Is(err, jwt.ErrTokenExpired):
		return nil, errors.New("the token has expired")
	case errors.Is(err, jwt.ErrTokenNotValidYet):
		return nil, errors.New("the token is not valid yet")
	case errors.Is(err, jwt.ErrTokenRequiredClaimMissing):
		return nil, errors.New("the token has no expiry")
	case errors.Is(err, jwt.ErrInvalidType):
		return nil, errors.New(`the token's "exp" or "nbf" claim is not a number of seconds`)
	case errors.Is(err, jwt.ErrTokenMalformed):
		return nil, errors.New("the token is not a well-formed JWT")
	case err != nil:
		return nil, errors.New("the token is not signed with HS256 and this server's secret")
	}
	return claims, nil
}
