package signaling

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"syscall/js"

	"github.com/baton/baton/signaling/internal/wire"
)

// backsOff says whether the platform delays a WebSocket for those that failed before it.
const backsOff = true

// fetch makes a GET request, with a bearer token if there is one. net/http's
// client would add much to the download, and does not work in Node.
func fetch(ctx context.Context, _ *http.Client, address, token string) (status int, body []byte, err error) {
	if js.Global().Get("fetch").Type() != js.TypeFunction {
		return 0, nil, errors.New("this JavaScript runtime has no fetch")
	}
	controller := js.Global().Get("AbortController").New()
	defer context.AfterFunc(ctx, func() { controller.Call("abort") })()
	headers := map[string]any{}
	if token != "" {
		headers["Authorization"] = "Bearer " + token
	}
	options := map[string]any{"headers": headers, "redirect": "error", "signal": controller.Get("signal")}
	response, err := await(js.Global().Call("fetch", address, options))
	if err != nil {
		return 0, nil, err
	}
	buffer, err := await(response.Call("arrayBuffer"))
	if err != nil {
		return 0, nil, err
	}
	body = make([]byte, min(buffer.Get("byteLength").Int(), wire.MaxServerMessage))
	js.CopyBytesToGo(body, js.Global().Get("Uint8Array").New(buffer))
	return response.Get("status").Int(), body, nil
}

func await(promise js.Value) (value js.Value, err error) {
	settled := make(chan struct{})
	resolve := js.FuncOf(func(_ js.Value, args []js.Value) any {
		value = args[0]
		close(settled)
		return nil
	})
	defer resolve.Release()
	reject := js.FuncOf(func(_ js.Value, args []js.Value) any {
		err = fmt.Errorf("%s", js.Global().Call("String", args[0]))
		close(settled)
		return nil
	})
	defer reject.Release()
	promise.Call("then", resolve, reject)
	<-settled
	return value, err
}
