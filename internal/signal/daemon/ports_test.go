package daemon

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pion/stun/v4"
	pion "github.com/pion/turn/v5"

	"github.com/baton/baton/internal/signal/turn"
	"github.com/baton/baton/signaling"
)

// secured returns settings with TURN and a certificate for example.com and
// 127.0.0.1, that certificate's PEM, and settings for a client that trusts it.
func secured(t *testing.T) (config Config, cert string, trusting *tls.Config) {
	donor := httptest.NewTLSServer(nil)
	defer donor.Close()
	pair, folder := donor.TLS.Certificates[0], t.TempDir()
	chain := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]})
	key := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(pair.PrivateKey))})
	config = Config{
		TLSCert: write(t, filepath.Join(folder, "cert"), chain), TLSKey: write(t, filepath.Join(folder, "key"), key),
		TURN: turn.Config{Address: netip.MustParseAddrPort(anyPort)},
	}
	return config, string(chain), donor.Client().Transport.(*http.Transport).TLSClientConfig
}

// relay joins over TLS, and returns the TURN server that it is handed.
func (r running) relay(t *testing.T, trusting *tls.Config) signaling.ICEServer {
	client := must(signaling.NewClient("wss://"+r.Addr().String()+"/yard", "a", ""))
	client.HTTPClient = &http.Client{Transport: &http.Transport{TLSClientConfig: trusting}}
	conn, welcome, err := client.Dial(t.Context())
	must(conn, err).Close()
	return welcome.ICEServers[1]
}

// dialTURN connects to the port of a turn: or turns: URL, on loopback.
func dialTURN(url string, trusting *tls.Config) net.Conn {
	uri := must(stun.ParseURI(url))
	address := fmt.Sprint("127.0.0.1:", uri.Port)
	if !uri.IsSecure() {
		return must(net.Dial("tcp", address))
	}
	trusting = trusting.Clone()
	trusting.ServerName = uri.Host
	return must(tls.Dial("tcp", address, trusting))
}

func TestTURNHasItsOwnPortsOrSharesTheRooms(t *testing.T) {
	for _, address := range []string{anyPort, "localhost:0"} {
		config, _, trusting := secured(t)
		config.TURNTCP, config.TURNTLS = address, address
		d := start(t, config)
		relay := d.relay(t, trusting)
		if len(relay.URLs) != 3 || !strings.HasPrefix(relay.URLs[2], "turns:example.com:") {
			t.Fatalf("peers are handed %q", relay.URLs)
		}
		for _, url := range relay.URLs[1:] {
			conn := dialTURN(url, trusting)
			defer conn.Close()
			client := must(pion.NewClient(&pion.ClientConfig{
				TURNServerAddr: conn.RemoteAddr().String(), Conn: pion.NewSTUNConn(conn), Username: relay.Username, Password: relay.Credential,
			}))
			defer client.Close()
			must(0, client.Listen())
			must(client.Allocate()).Close()
			if shared := conn.RemoteAddr().String() == d.Addr().String(); shared != (address == anyPort) {
				t.Errorf("the rooms are at %v, and TURN at %s", d.Addr(), url)
			}
		}
	}
}

func TestPeersAreSentOnlyToANameOnTheCertificate(t *testing.T) {
	config, _, trusting := secured(t)
	config.Listen, config.TURNTLS, config.TURNHost = anyPort, anyPort, "[::1]:443"
	if got := start(t, config).relay(t, trusting).URLs[1]; got != "turns:[::1]:443?transport=tcp" {
		t.Errorf("peers are handed %s", got)
	}
	for host, says := range map[string]string{"other.test": "not other.test", "example.com:65536": "HOST:PORT"} {
		config.TURNHost = host
		if _, err := Open(t.Context(), config); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: got %v", host, err)
		}
	}
}

func TestBothTLSPortsFollowTheFiles(t *testing.T) {
	config, cert, trusting := secured(t)
	config.TURNTLS = "localhost:0"
	d := start(t, config)
	urls := []string{"turns:" + d.Addr().String(), d.relay(t, trusting).URLs[1]}
	for i, step := range []struct {
		file  string
		chain int
	}{{cert, 1}, {strings.Repeat(cert, 2), 2}, {"half written", 2}, {strings.Repeat(cert, 3), 3}} {
		// Some tools give every file the same time.
		must(0, os.Chtimes(write(t, config.TLSCert, []byte(step.file)), time.Time{}, time.Unix(1, 0)))
		for _, url := range urls {
			conn := dialTURN(url, trusting).(*tls.Conn)
			conn.Close()
			if got := len(conn.ConnectionState().PeerCertificates); got != step.chain {
				t.Errorf("step %d: %s has a chain of %d", i, url, got)
			}
		}
	}
}
