package server

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/baton/baton/signaling/internal/wire"
)

type claims struct {
	Room string `json:"room"`
	jwt.RegisteredClaims
}

// NewToken returns a token that admits one name to one room until it expires:
// an HS256 JWT with the claims room, sub and exp. A peer that got in may stay,
// and reconnect, after that.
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
	registered := jwt.RegisteredClaims{Subject: name, ExpiresAt: jwt.NewNumericDate(expiry)}
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims{room, registered}).SignedString(key)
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

// verify words its errors itself, so that no part of a token reaches the log.
func verify(key []byte, token, room, name string, now time.Time) error {
	if token == "" {
		return errors.New("a token is required")
	}
	var c claims
	_, err := jwt.ParseWithClaims(token, &c, func(*jwt.Token) (any, error) { return key, nil },
		jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Alg()}),
		jwt.WithExpirationRequired(),
		jwt.WithTimeFunc(func() time.Time { return now }))
	switch {
	case errors.Is(err, jwt.ErrTokenExpired):
		return errors.New("the token has expired")
	case errors.Is(err, jwt.ErrTokenNotValidYet):
		return errors.New("the token is not valid yet")
	case errors.Is(err, jwt.ErrTokenRequiredClaimMissing):
		return errors.New("the token has no expiry")
	case errors.Is(err, jwt.ErrTokenMalformed):
		return errors.New("the token is not a well-formed JWT")
	case err != nil:
		return errors.New("the token is not signed with HS256 and this server's secret")
	case c.Room != room:
		return fmt.Errorf("the token is not for the room %q", room)
	case c.Subject != name:
		return fmt.Errorf("the token is not for the name %q", name)
	}
	return nil
}
