package binding

import (
	"cmp"
	"net/netip"
	"net/url"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/internal/room/check"
	"github.com/baton/baton/mesh"
	"github.com/baton/baton/netsim"
)

// Options are a peer's settings. A simulated peer uses only the name of Mesh.
type Options struct {
	Mesh    mesh.Options
	Session baton.Config
	// Link is a bad link to add round this peer.
	Link Link
	// Focus, if set, is where the peer looks first.
	Focus *baton.Vec3
}

func (o *Options) validate() error {
	var focus error
	if o.Focus != nil {
		focus = check.Position(*o.Focus)
	}
	return cmp.Or(o.Session.Validate(), o.Link.validate(), focus)
}

// Link is [netsim.Conditions] in the units of the bindings: seconds and kbit/s.
type Link struct {
	Delay       float64 `json:"delay"`
	Jitter      float64 `json:"jitter"`
	Loss        float64 `json:"loss"`
	Duplication float64 `json:"duplication"`
	Bandwidth   float64 `json:"bandwidth"`
}

func (l Link) validate() error {
	return cmp.Or(
		check.Within("the link's delay in seconds", l.Delay, 0, 10),
		check.Within("the link's jitter in seconds", l.Jitter, 0, 10),
		check.Within("the link's loss", l.Loss, 0, 1),
		check.Within("the link's duplication", l.Duplication, 0, 1),
		check.Within("the link's bandwidth in kbit/s", l.Bandwidth, 0, 1_000_000),
	)
}

func (l Link) conditions() netsim.Conditions {
	return netsim.Conditions{
		Delay: Duration(l.Delay), Jitter: Duration(l.Jitter), Loss: l.Loss, Duplication: l.Duplication, Bandwidth: int(l.Bandwidth * 1000),
	}
}

// Duration converts seconds. NaN, and what is too long to hold, come out negative
// on every machine, so that a range check refuses them.
func Duration(seconds float64) time.Duration {
	const most = 9e9
	if !(seconds >= -most && seconds <= most) {
		return -time.Second
	}
	return time.Duration(seconds * float64(time.Second))
}

// IsLoopback reports whether a URL names this machine. The bindings then keep
// their links on it too, unless the game says otherwise.
func IsLoopback(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil {
		return false
	}
	ip, _ := netip.ParseAddr(parsed.Hostname()) // a name gives the zero address
	return parsed.Hostname() == "localhost" || ip.IsLoopback()
}
