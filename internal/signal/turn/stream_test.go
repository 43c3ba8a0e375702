package turn

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/pion/turn/v5"
)

func listenTCP(t *testing.T) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", loopback.String())
	check(t, err)
	t.Cleanup(func() { listener.Close() })
	return listener
}

func dial(t *testing.T, listener net.Listener) net.Conn {
	t.Helper()
	conn, err := net.Dial("tcp", listener.Addr().String())
	check(t, err)
	t.Cleanup(func() { conn.Close() })
	return conn
}

// certificate borrows httptest's.
func certificate() (server, client *tls.Config) {
	site := httptest.NewTLSServer(nil)
	defer site.Close()
	client = site.Client().Transport.(*http.Transport).TLSClientConfig.Clone()
	client.ServerName = "example.com"
	return site.TLS.Clone(), client
}

func until(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !done(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never happened: %s", what)
		}
	}
}

func expectClosed(t *testing.T, conn net.Conn, within time.Duration) {
	t.Helper()
	check(t, conn.SetReadDeadline(time.Now().Add(within)))
	if _, err := io.Copy(io.Discard, conn); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Fatal("the connection is still open")
	}
}

func relayOver(t *testing.T, conn net.Conn, s *Server) net.PacketConn {
	t.Helper()
	_, relay, err := allocateOver(t, turn.NewSTUNConn(conn), s, credentials(s, "a", time.Hour))
	check(t, err)
	peer := socket(t)
	carries(t, relay, peer)
	carries(t, peer, relay)
	return relay
}

func TestRelaysOverTCPAndTLSUntilTheConnectionEnds(t *testing.T) {
	serverTLS, clientTLS := certificate()
	plain, secure := listenTCP(t), tls.NewListener(listenTCP(t), serverTLS)
	s := start(t, Config{Streams: []Stream{{Listener: plain}, {Listener: secure, TLS: true, Host: "example.com", Port: 443}}})
	want := []string{
		fmt.Sprintf("turn:%s?transport=udp", s.Addr()), fmt.Sprintf("turn:%s?transport=tcp", plain.Addr()), "turns:example.com:443?transport=tcp",
	}
	if got := credentials(s, "a", time.Hour).URLs; !slices.Equal(got, want) {
		t.Errorf("it hands out %q", got)
	}

	first, second := dial(t, plain), tls.Client(dial(t, secure), clientTLS)
	relayOver(t, first, s)
	relayOver(t, second, s)
	if n := s.Allocations(); n != 2 {
		t.Errorf("%d allocations", n)
	}
	first.Close()
	until(t, "a closed connection frees its allocation", func() bool { return s.Allocations() == 1 })
	check(t, s.Close())
	until(t, "a closed server frees the other", func() bool { return s.Allocations() == 0 })
}

func TestOnePortServesHTTPSAndTURN(t *testing.T) {
	serverTLS, clientTLS := certificate()
	port := listenTCP(t)
	turnHalf, webHalf := Split(tls.NewListener(port, serverTLS))
	s := start(t, Config{Streams: []Stream{{Listener: turnHalf, TLS: true}}})
	web := &http.Server{ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.Method, r.TLS != nil)
	})}
	go web.Serve(webHalf) //nolint:errcheck // It ends when it is closed.

	silent := dial(t, port) // It must hold nobody up.
	relayOver(t, tls.Client(dial(t, port), clientTLS), s)
	client := http.Client{Transport: &http.Transport{TLSClientConfig: clientTLS, DisableKeepAlives: true}}
	response, err := client.Get("https://" + port.Addr().String())
	check(t, err)
	defer response.Body.Close()
	if body, _ := io.ReadAll(response.Body); string(body) != "GETtrue" {
		t.Errorf("the web server said %q", body)
	}
	check(t, web.Close())
	expectClosed(t, silent, allocateTimeout/2)
}

func TestAnOverlongMessageEndsTheConnection(t *testing.T) {
	port := listenTCP(t)
	start(t, Config{Streams: []Stream{{Listener: port}}})
	for _, header := range []string{"\x00\x03\xff\xfc", "\x40\x00\xff\xff"} {
		conn := dial(t, port)
		_, err := io.WriteString(conn, header)
		check(t, err)
		expectClosed(t, conn, allocateTimeout/2)
	}
}

func TestOnlyAConnectionWithAnAllocationStaysOpen(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits for a real timeout")
	}
	port := listenTCP(t)
	s := start(t, Config{Streams: []Stream{{Listener: port}}})
	relay := relayOver(t, dial(t, port), s)
	expectClosed(t, dial(t, port), 2*allocateTimeout)
	carries(t, relay, socket(t))
}

type connFrom struct {
	net.Conn
	from netip.AddrPort
}

func (c connFrom) RemoteAddr() net.Addr { return net.TCPAddrFromAddrPort(c.from) }

func TestConnectionsAreLimitedForEachSubnetAndInAll(t *testing.T) {
	from := func(subnet, host int) net.Conn {
		return connFrom{from: netip.MustParseAddrPort(fmt.Sprintf("[2001:db8:0:%x::%x]:9", subnet, host))}
	}
	var conns connections
	for host := range maxConnectionsPerSubnet + 1 {
		if admitted := conns.add(from(0, host)); admitted != (host < maxConnectionsPerSubnet) {
			t.Fatalf("connection %d of one subnet: %v", host, admitted)
		}
	}
	conns.remove(from(0, 0))
	for i := range maxConnections {
		if admitted := conns.add(from(i, 0)); admitted != (i <= maxConnections-maxConnectionsPerSubnet) {
			t.Fatalf("subnet %d: %v", i, admitted)
		}
	}
}

type connOf struct {
	net.Conn
	data []byte
}

func (c *connOf) Read(buffer []byte) (int, error) {
	if len(c.data) == 0 {
		return 0, io.EOF
	}
	buffer[0], c.data = c.data[0], c.data[1:]
	return 1, nil
}

func FuzzStream(f *testing.F) {
	f.Add([]byte("\x00\x01\x00\x00\x21\x12\xa4\x42transaction.\x40\x00\x00\x05hello\x00\x00\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		conn, buffer := &streamConn{Conn: &connOf{data: data}}, make([]byte, 1600)
		for n, err := conn.Read(buffer); err == nil; n, err = conn.Read(buffer) {
			if n < 4 || !slices.Equal(buffer[:n], data[:n]) {
				t.Fatalf("read %x from %x", buffer[:n], data)
			}
			data = data[n:]
		}
	})
}
