// Package browsertest runs a test with real Chromium, inside a network namespace
// with no way out.
package browsertest

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/baton/baton/internal/simtest/netns"
)

const (
	// enableEnv set to 1 runs the browser tests.
	enableEnv = "BATON_BROWSER_TESTS"
	// chromiumEnv names the browser, if it is not on the PATH.
	chromiumEnv = "BATON_CHROMIUM"

	// timeout bounds one test, generously, for a loaded machine.
	timeout = 5 * time.Minute
)

// Chromium's WebRTC ignores loopback, and uses only the interface of the default
// route. So the namespace gets one that leads nowhere: both ends of it are inside.
// It gets no IPv6 address, whose late arrival would make Chromium drop what it is loading.
const networkScript = `
link add eth0 type veth peer name nowhere
address add 192.0.2.2/24 dev eth0
link set nowhere addrgenmode none
link set eth0 addrgenmode none
link set nowhere up
link set eth0 up
route add default via 192.0.2.1
`

// Run calls test with a chromedp context that has one blank tab. It must be all
// that the calling test does, because it runs that test again in a new process.
// The page's console goes to the test's log.
//
// The test is skipped unless BATON_BROWSER_TESTS=1, and then fails without
// Chromium or network namespaces.
func Run(t *testing.T, test func(ctx context.Context)) {
	t.Helper()
	if os.Getenv(enableEnv) != "1" {
		t.Skipf("set %s=1 to run the tests that need Chromium", enableEnv)
	}
	chromium := findChromium(t)
	netns.Run(t, 2*timeout, func() {
		netns.IP(t, networkScript)
		runChromium(t, chromium, test)
	})
}

func runChromium(t *testing.T, chromium string, test func(ctx context.Context)) {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	ctx, quit := chromedp.NewExecAllocator(ctx, options(chromium)...)
	defer quit()
	ctx, closeTab := chromedp.NewContext(ctx)
	if err := chromedp.Do(ctx); err != nil {
		t.Fatalf("starting %s: %v", chromium, err)
	}
	console, logged := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(logged)
		for message, err := range console {
			if err == nil {
				t.Logf("console: %s", message.Text)
			}
		}
	}()
	defer func() {
		closeTab()
		<-logged
	}()
	test(ctx)
}

// options leaves out chromedp's defaults, which would keep a hidden tab's timers
// from slowing down as they do for a player.
func options(chromium string) []chromedp.ExecAllocatorOption {
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(chromium), chromedp.Headless, chromedp.NoFirstRun, chromedp.NoDefaultBrowserCheck,
		chromedp.WindowSize(1280, 800), chromedp.WSURLReadTimeout(time.Minute),
		chromedp.Flag("password-store", "basic"),
		// WebGL is drawn in software.
		chromedp.Flag("use-angle", "swiftshader"),
	}
	for _, flag := range []string{
		"enable-unsafe-swiftshader", "no-proxy-server", "disable-quic",
		"disable-background-networking", "disable-component-update", "disable-sync", "disable-extensions",
		"disable-breakpad", "disable-dev-shm-usage",
	} {
		options = append(options, chromedp.Flag(flag, true))
	}
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // It will not start as root otherwise.
	}
	return options
}

func findChromium(t *testing.T) string {
	t.Helper()
	names := []string{"chromium", "chromium-browser", "google-chrome"}
	if name := os.Getenv(chromiumEnv); name != "" {
		names = []string{name}
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Fatalf("found none of %s: install Chromium, or name it in %s", strings.Join(names, ", "), chromiumEnv)
	return ""
}
