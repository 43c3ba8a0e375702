package browsertest

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/chromedp/chromedp"
)

func TestPageOnLoopbackHasWebGL(t *testing.T) {
	Run(t, func(ctx context.Context) {
		site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, `<!doctype html><canvas></canvas><script>console.log("loaded")</script>`)
		}))
		defer site.Close()
		if err := chromedp.Do(ctx, chromedp.Navigate(site.URL)); err != nil {
			t.Fatal(err)
		}
		ok, err := chromedp.Run(ctx, chromedp.Evaluate[bool](`document.querySelector("canvas").getContext("webgl2") !== null`))
		if err != nil || !ok {
			t.Errorf("WebGL 2: %v, %v", ok, err)
		}
	})
}
