package server

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/signaling"
	"github.com/baton/baton/signaling/internal/wire"
)

// Handles reports whether a request is for a Server: a WebSocket, or a plain one
// with the query ?rooms or ?ping. The path plays no part, so a program can serve
// its own pages beside a Server without reserving any room's name.
func Handles(r *http.Request) bool { return isWebSocket(r) || isQuestion(r) }

// isWebSocket also holds for a handshake whose Upgrade header a proxy has dropped.
func isWebSocket(r *http.Request) bool { return r.Header.Get("Sec-WebSocket-Key") != "" }

func isQuestion(r *http.Request) bool {
	query := r.URL.Query()
	return !isWebSocket(r) && (query.Has(wire.QueryRooms) || query.Has(wire.QueryPing))
}

// answer serves a plain request, which may come from a page on another origin.
func (s *Server) answer(w http.ResponseWriter, r *http.Request) {
	// No cookie counts here, and a page whose origin is not allowed reads only that.
	w.Header().Set("Access-Control-Allow-Origin", "*")
	w.Header().Set("Cache-Control", "no-store")
	var list wire.List
	var refusal *signaling.Refusal
	switch {
	case r.Method == http.MethodOptions:
		w.Header().Set("Access-Control-Allow-Headers", "Authorization")
		w.Header().Set("Access-Control-Max-Age", "7200")
		w.WriteHeader(http.StatusNoContent)
		return
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		refusal = refusef(signaling.ErrBadRequest, "rooms are listed by GET, not %.20s", r.Method)
	case s.draining.Err() != nil:
		refusal = errDraining
	case !r.URL.Query().Has(wire.QueryRooms):
		w.WriteHeader(http.StatusNoContent)
		return
	default:
		list.Rooms, refusal = s.list(r)
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	if refusal != nil {
		s.counters.refuse(refusal.Code)
		list.Code, list.Reason = string(refusal.Code), refusal.Reason
		w.WriteHeader(statuses[refusal.Code])
	}
	_ = json.NewEncoder(w).Encode(list) // It fails only if the client has gone.
}

var statuses = map[signaling.Code]int{
	signaling.ErrBadRequest: http.StatusBadRequest,
	signaling.ErrToken:      http.StatusUnauthorized,
	signaling.ErrOrigin:     http.StatusForbidden,
	signaling.ErrRate:       http.StatusTooManyRequests,
	signaling.ErrDraining:   http.StatusServiceUnavailable,
}

func (s *Server) list(r *http.Request) ([]wire.Listing, *signaling.Refusal) {
	now, game := time.Now(), pathOf(r)
	if refusal := s.gate.askForList(clientAddress(r, s.config.Proxies), now); refusal != nil {
		return nil, refusal
	}
	if refusal := s.checkOrigin(r); refusal != nil {
		return nil, refusal
	}
	if s.config.Secret != nil {
		_, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		if err := authoriseList(s.config.Secret, game, token, now); err != nil {
			return nil, refusef(signaling.ErrToken, "%v", err)
		}
	}
	wanted := wire.Properties{}
	for _, property := range r.URL.Query()[wire.QueryProperty] {
		name, value, ok := strings.Cut(property, "=")
		if !ok {
			return nil, refusef(signaling.ErrBadRequest, "the property %.64q is not of the form NAME=VALUE", property)
		}
		wanted[name] = value
	}
	if err := wanted.Check(); err != nil {
		return nil, refusef(signaling.ErrBadRequest, "%v", err)
	}
	return s.hub.list(game, wanted, now), nil
}

// list returns a game's open rooms that have asked to be listed, fullest first.
func (h *hub) list(game string, wanted wire.Properties, now time.Time) []wire.Listing {
	listings, limit := []wire.Listing{}, h.limits.PeersPerRoom
	var cutoff wire.Listing // the last that made the list so far
	keepBest := func() {
		slices.SortFunc(listings, compareListings)
		if len(listings) > maxListed {
			listings, cutoff = listings[:maxListed], listings[maxListed-1]
		}
	}
	h.mu.Lock()
	for r := range h.games[game] {
		listing := wire.Listing{Name: r.name(), Peers: r.taken("", now), Size: r.size(limit), Properties: r.settings.Properties}
		if r.settings.Listed && r.open("", limit, now) && compareListings(listing, cutoff) < 0 && listing.Properties.Include(wanted) {
			listings = append(listings, listing)
		}
		if len(listings) == 2*maxListed {
			keepBest()
		}
	}
	h.mu.Unlock()

	keepBest()
	for i := range listings {
		if listings[i].Properties == nil {
			listings[i].Properties = wire.Properties{} // so that a page needs no check for null
		}
	}
	return listings
}

func compareListings(a, b wire.Listing) int {
	if a.Peers != b.Peers {
		return b.Peers - a.Peers
	}
	return strings.Compare(a.Name, b.Name)
}
