package server

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/baton/baton/signaling"
	"github.com/baton/baton/signaling/internal/wire"
)

func (s *site) listRooms(game string, options signaling.ListOptions) ([]signaling.Room, error) {
	options.HTTPClient = s.httpClient(new(atomic.Bool))
	defer options.HTTPClient.CloseIdleConnections()
	return signaling.ListRooms(s.t.Context(), "ws://signal.test/"+game, options)
}

func TestOnlyOpenRoomsThatAskedAreListed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		east, west, _, yard, _ := twoServers(t)
		race := props{"mode": "race & win=1"}
		east.seek("unlisted", want{Match: 4, Properties: props{"mode": "battle"}})
		east.seek("private", want{Create: 4})
		east.seek("full", want{Create: 1, Listed: true})
		east.seek("closed", want{Create: 4, Listed: true}).change(t, closeRoom)
		small := east.seek("small", want{Create: 4, Listed: true})
		big := east.seek("big", want{Match: 6, Listed: true, Properties: race})
		east.seek("friend", want{Code: big.room()})
		yard.change(t, signaling.Change{Listed: new(true)})

		bigRoom := signaling.Room{Name: big.room(), Peers: 2, Size: 6, Properties: race, Listed: true}
		for _, c := range []struct {
			game   string
			filter props
			want   []signaling.Room
		}{
			{"kart", nil, []signaling.Room{bigRoom, {Name: small.room(), Peers: 1, Size: 4, Properties: props{}, Listed: true}}},
			{"kart", race, []signaling.Room{bigRoom}},
			{"golf", nil, []signaling.Room{}},
			{"", nil, []signaling.Room{{Name: "yard", Peers: 2, Size: 128, Properties: props{}, Listed: true}}},
		} {
			if got, err := west.listRooms(c.game, signaling.ListOptions{Properties: c.filter}); !reflect.DeepEqual(got, c.want) {
				t.Errorf("%q with %v: got %+v, %v", c.game, c.filter, got, err)
			}
		}
	})
}

func TestTheLongestListFitsItsLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, Config{Limits: Limits{ConnectionsPerAddress: 2 * maxListed}})
		for i := range maxListed + 1 {
			client := newClient(fmt.Sprintf("%s%03d", strings.Repeat("<", wire.MaxName-3), i), "a", "")
			client.Request = want{Listed: true, Properties: props{"p": strings.Repeat("x", wire.MaxProperties-len(`{"p":""}`))}}
			s.admits(client)
		}
		if got, err := s.listRooms("", signaling.ListOptions{}); len(got) != maxListed {
			t.Errorf("got %d rooms, %v", len(got), err)
		}
	})
}

func TestAListNeedsATokenAndHasARateOfItsOwn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, Config{Secret: testSecret, Limits: Limits{ConnectionsPerAddress: 5, JoinsPerSecond: 1}})
		token := sign(testSecret, "kart", "a", time.Now().Add(time.Minute))
		for _, c := range []struct {
			game, token string
			want        error
		}{
			{"kart", token, nil}, {"", token, nil},
			{"kart", "", signaling.ErrToken}, {"", "", signaling.ErrToken}, {"golf", token, signaling.ErrToken},
			{"kart", token, signaling.ErrRate},
		} {
			if _, err := s.listRooms(c.game, signaling.ListOptions{Token: c.token}); !errors.Is(err, c.want) {
				t.Errorf("%q: got %v, want %v", c.game, err, c.want)
			}
		}
		s.admits(newClient("kart", "a", token))
	})
}

func TestAPageOnAnotherOriginCanReadEveryAnswer(t *testing.T) {
	s := must(New(Config{Origins: []string{"https://*.example.org"}}))
	check := func(method, target, origin string, status int, says string) http.Header {
		t.Helper()
		request, response := httptest.NewRequest(method, target, nil), httptest.NewRecorder()
		request.Header.Set("Origin", origin)
		s.ServeHTTP(response, request)
		readable := response.Header().Get("Access-Control-Allow-Origin") == "*"
		if !Handles(request) || !readable || response.Code != status || !strings.Contains(response.Body.String(), says) {
			t.Errorf("%s %s: got %d %v %s", method, target, response.Code, response.Header(), response.Body)
		}
		return response.Header()
	}
	const page = "https://play.example.org"
	check("GET", "/kart?rooms", page, http.StatusOK, `{"rooms":[]}`)
	check("GET", "/kart?rooms", "https://other.test", http.StatusForbidden, `"code":"origin"`)
	check("GET", "/kart?rooms&property=mode", page, http.StatusBadRequest, "NAME=VALUE")
	check("POST", "/kart?rooms", page, http.StatusBadRequest, "GET")
	check("GET", "/kart?ping", page, http.StatusNoContent, "")
	if got := check("OPTIONS", "/kart?rooms", page, http.StatusNoContent, ""); got.Get("Access-Control-Allow-Headers") != "Authorization" {
		t.Errorf("the preflight has %v", got)
	}
	s.Close()
	check("GET", "/kart?ping", page, http.StatusServiceUnavailable, `"code":"draining"`)
}

func TestEveryURLIsStillARoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, Config{})
		for _, room := range []string{"rooms", "match", "kart/CFHJKL", "CFHJKL"} {
			a := s.join(room, "a")
			s.join(room+"?rooms&ping&match=3", "b").found(t, a.self)
			if a.room() != room {
				t.Errorf("%s is called %s", room, a.room())
			}
		}
	})
}
