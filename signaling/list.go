package signaling

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/baton/baton/signaling/internal/wire"
)

// ListOptions are all optional.
type ListOptions struct {
	// Properties leave out the rooms that lack any of them.
	Properties map[string]string
	// Token is for a server that demands one.
	Token string
	// HTTPClient is as in [Client].
	HTTPClient *http.Client
}

// ListRooms returns the listed rooms that take newcomers, fullest first and 200
// at most. The URL names a game, as wss://example.org/kart does. With no path, it
// lists the rooms that URLs name. A refusal by the server is a *[Refusal].
func ListRooms(ctx context.Context, gameURL string, options ListOptions) ([]Room, error) {
	parsed, err := parseURL(gameURL)
	if err = cmp.Or(err, wire.Properties(options.Properties).Check()); err != nil {
		return nil, err
	}
	query := url.Values{wire.QueryRooms: {""}}
	for name, value := range options.Properties {
		query.Add(wire.QueryProperty, name+"="+value)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, dialTimeout, errNoAnswer)
	defer cancel()
	status, body, err := fetch(ctx, options.HTTPClient, httpURL(parsed, query), options.Token)
	if err != nil {
		return nil, fmt.Errorf("cannot reach the signal server at %s: %w", parsed.Host, cmp.Or(context.Cause(ctx), err))
	}
	var list wire.List
	switch err := json.Unmarshal(body, &list); {
	case err == nil && list.Code != "":
		return nil, &Refusal{Code: Code(list.Code), Reason: list.Reason}
	case unavailable(status) != nil:
		return nil, fmt.Errorf("cannot reach the signal server at %s: %w", parsed.Host, unavailable(status))
	case err != nil || list.Rooms == nil:
		return nil, fmt.Errorf("%s answered with HTTP %d and no list of rooms: it may be an older signal server, or none", parsed.Host, status)
	}
	rooms := make([]Room, len(list.Rooms))
	for i, room := range list.Rooms {
		rooms[i] = Room{Name: room.Name, Peers: room.Peers, Size: room.Size, Properties: room.Properties, Listed: true}
	}
	return rooms, nil
}

// httpURL returns the address of a plain request to a WebSocket's server. It
// keeps the URL's own query, which a proxy may route by.
func httpURL(socket *url.URL, query url.Values) string {
	plain := *socket
	plain.Scheme = strings.Replace(socket.Scheme, "ws", "http", 1)
	plain.RawQuery = strings.TrimPrefix(socket.RawQuery+"&"+query.Encode(), "&")
	return plain.String()
}
