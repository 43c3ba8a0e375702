package turn

import (
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"strconv"
	"strings"
	"time"
)

// Credentials returns a username and password in the scheme of the TURN REST
// API, which coturn calls use-auth-secret. Any server that has the secret can
// check them.
func Credentials(secret []byte, user string, expiry time.Time) (username, password string) {
	username = strconv.FormatInt(expiry.Unix(), 10) + ":" + user
	return username, passwordFor(secret, username)
}

func passwordFor(secret []byte, username string) string {
	mac := hmac.New(sha1.New, secret)
	mac.Write([]byte(username))
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

func parseUsername(username string) (user string, expiry time.Time, ok bool) {
	stamp, user, _ := strings.Cut(username, ":")
	seconds, err := strconv.ParseInt(stamp, 10, 64)
	return user, time.Unix(seconds, 0), err == nil && user != ""
}
