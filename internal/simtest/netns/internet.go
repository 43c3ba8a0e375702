package netns

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// The test's own namespace is the internet, and has these addresses.
const (
	// ControlIP is the test's own. Every home reaches it, whatever its Router.
	ControlIP = "198.51.100.1"
	// ServerIP is for the servers under test, and ServerName is its name.
	ServerIP   = "198.51.100.2"
	ServerName = "server.test"
	// SilentIP drops every packet. It is also the name server.
	SilentIP = "198.51.100.3"
)

// Router is how a home reaches the internet.
type Router struct{ masquerade, allow string }

var (
	// Cone keeps a socket's port for every destination, as most home routers do.
	Cone = Router{"masquerade", "accept"}
	// Symmetric picks a new port for each destination, which defeats STUN.
	Symmetric = Router{"masquerade fully-random", "accept"}
	// Only443 drops all but TCP to port 443, as a strict office does.
	Only443 = Router{"masquerade", "tcp dport 443 accept"}
)

// Internet joins homes to servers.
type Internet struct{ homes int }

// NewInternet fills the namespace that Run has made. It needs nft.
func NewInternet(t *testing.T) *Internet {
	t.Helper()
	// A bridge without an address of its own changes it as homes are added. The
	// default route leads to nobody, so what takes it is lost without an error.
	IP(t, fmt.Sprintf(`
link add internet address 02:00:00:00:00:01 type bridge
address add %s/24 dev internet
address add %s/24 dev internet
address add %s/24 dev internet
link set internet up
route add default via 198.51.100.254
neighbour add 198.51.100.254 lladdr 02:00:00:00:00:02 dev internet
`, ControlIP, ServerIP, SilentIP))
	command(t, "table ip silent { chain input { type filter hook input priority 0; ip daddr "+SilentIP+" drop; }; }\n", "nft", "-f", "-")

	// Chromium looks a TURN server's name up with a dot at its end.
	replaceFile(t, "/etc/hosts", "127.0.0.1 localhost\n"+ServerIP+" "+ServerName+" "+ServerName+".\n")
	replaceFile(t, "/etc/resolv.conf", "nameserver "+SilentIP+"\n")
	command(t, "", "mount", "-t", "tmpfs", "tmpfs", "/run") // The homes' namespaces are named there.
	return &Internet{}
}

func replaceFile(t *testing.T, path, content string) {
	t.Helper()
	own := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(own, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	command(t, "", "mount", "--bind", own, path)
}

// Home is one machine behind a NAT of its own.
type Home struct{ machine, router string }

// NewHome adds a home, with a Cone router.
func (n *Internet) NewHome(t *testing.T) *Home {
	t.Helper()
	n.homes++
	h := &Home{machine: fmt.Sprint("machine", n.homes), router: fmt.Sprint("router", n.homes)}
	IP(t, fmt.Sprintf(`
netns add %[1]s
netns add %[2]s
link add %[2]s type veth peer name wan netns %[2]s
link set %[2]s master internet up
`, h.machine, h.router))
	command(t, fmt.Sprintf(`
link add lan type veth peer name eth0 netns %s
address add 198.51.100.%d/24 dev wan
address add 10.0.%d.1/24 dev lan
link set wan up
link set lan up
`, h.machine, 10+n.homes, n.homes), "ip", "-netns", h.router, "-batch", "-")
	command(t, fmt.Sprintf(`
address add 10.0.%[1]d.2/24 dev eth0
link set lo up
link set eth0 addrgenmode none
link set eth0 up
route add default via 10.0.%[1]d.1
`, n.homes), "ip", "-netns", h.machine, "-batch", "-")
	command(t, "1", "ip", "netns", "exec", h.router, "tee", "/proc/sys/net/ipv4/ip_forward")
	h.SetRouter(t, Cone)
	return h
}

// SetRouter changes how the home's new connections are treated.
//
// The router drops what it did not ask for. Otherwise Linux would remember such a
// packet, and give the reply to it another port. It also drops what is sent to a
// private address, which the internet would not carry.
func (h *Home) SetRouter(t *testing.T, r Router) {
	t.Helper()
	command(t, fmt.Sprintf(`
flush ruleset
table ip router {
	chain early { type filter hook prerouting priority 0; iifname "lan" ip daddr != 198.51.100.0/24 drop; }
	chain nat { type nat hook postrouting priority 100; oifname "wan" %s; }
	chain input { type filter hook input priority 0; policy drop; }
	chain forward {
		type filter hook forward priority 0; policy drop;
		iifname "wan" ct state established,related accept
		ip daddr %s tcp dport 80 accept
		iifname "lan" %s
	}
}
`, r.masquerade, ControlIP, r.allow), "ip", "netns", "exec", h.router, "nft", "-f", "-")
}

// Start runs a program on the home's machine, as the function Start does.
func (h *Home) Start(t *testing.T, env []string, args ...string) *Process {
	t.Helper()
	return Start(t, env, append([]string{"ip", "netns", "exec", h.machine}, args...)...)
}
