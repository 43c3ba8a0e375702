package server

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/baton/baton/signaling/internal/wire"
)

// FuzzClaims signs what it is given, so that it gets past the signature.
func FuzzClaims(f *testing.F) {
	f.Add(`{"room":"yard","sub":7,"exp":2e9,"nbf":1}`)
	f.Fuzz(func(t *testing.T, claims string) {
		encode := base64.RawURLEncoding.EncodeToString
		body := encode([]byte(`{"alg":"HS256"}`)) + "." + encode([]byte(claims))
		token, now := body+"."+encode(must(jwt.SigningMethodHS256.Sign(body, testSecret))), time.Unix(1e9, 0)
		if verify(testSecret, token, "yard", "7", now) == nil && !strings.Contains(claims, "7") {
			t.Errorf("accepted %s", claims)
		}
		if verify(testSecret, claims, "yard", "7", now) == nil {
			t.Errorf("accepted the unsigned %s", claims)
		}
	})
}

func FuzzQuestions(f *testing.F) {
	f.Add("/kart", "property=mode=race&ping", "192.0.2.1, [::1]:80")
	f.Fuzz(func(t *testing.T, path, query, forwarded string) {
		s := must(New(Config{Proxies: []netip.Prefix{netip.MustParsePrefix("::/0")}}))
		defer s.Close()
		request := &http.Request{
			Method: http.MethodGet, URL: &url.URL{Path: path, RawQuery: "rooms&" + query},
			RemoteAddr: "[::1]:9", Header: http.Header{"X-Forwarded-For": {forwarded}},
		}
		response := httptest.NewRecorder()
		s.ServeHTTP(response, request)
		var list wire.List
		if err := json.Unmarshal(response.Body.Bytes(), &list); isQuestion(request) && (err != nil || (list.Rooms == nil) == (list.Code == "")) {
			t.Errorf("got %d %s", response.Code, response.Body)
		}
	})
}
