//go:build !js

package signaling

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"

	"github.com/baton/baton/signaling/internal/wire"
)

// backsOff says whether the platform delays a WebSocket for those that failed before it.
const backsOff = false

// fetch makes a GET request, with a bearer token if there is one.
func fetch(ctx context.Context, client *http.Client, address, token string) (status int, body []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return 0, nil, err
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	client, release := directClient(ctx, client)
	defer release()
	response, err := client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return 0, nil, failure.Err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(io.LimitReader(response.Body, wire.MaxServerMessage))
	return response.StatusCode, body, err
}
