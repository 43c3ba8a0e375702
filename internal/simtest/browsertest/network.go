package browsertest

import (
	"fmt"
	"net"
	"os/exec"
	"strings"
)

// Chromium's WebRTC ignores loopback, and uses only the interface of the default
// route. So the namespace gets one that leads nowhere: both ends of it are inside.
const networkScript = `
link set lo up
link add eth0 type veth peer name nowhere
address add 192.0.2.2/24 dev eth0
link set nowhere up
link set eth0 up
route add default via 192.0.2.1
`

// setUpNetwork fills a new namespace, and refuses to touch any other.
func setUpNetwork() error {
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	for _, card := range interfaces {
		if card.Flags&net.FlagUp != 0 {
			return fmt.Errorf("it is not a new one: %s is up", card.Name)
		}
	}
	ip := exec.Command("ip", "-batch", "-")
	ip.Stdin = strings.NewReader(networkScript)
	if output, err := ip.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
}
