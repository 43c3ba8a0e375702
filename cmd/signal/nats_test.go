//go:build linux

package main

import (
	"fmt"
	"net/http"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/baton/baton/internal/simtest/netns"
	"github.com/baton/baton/signaling"
)

const (
	natsURL   = "nats://baton:hunter2@127.0.0.1:4222"
	natsUsers = `authorization { users: [{user: baton, password: hunter2}] }`
)

func (m machine) nats(config string) *netns.Process {
	return netns.Start(m.T, nil, "nats-server", "--addr", "127.0.0.1", "--config", m.write("nats.conf", config))
}

// cluster starts NATS and some servers, and returns their origins.
func (m machine) cluster(size int) (nats *netns.Process, origins []string, servers []*netns.Process) {
	nats = m.nats(natsUsers)
	for i := range size {
		address := fmt.Sprint("127.0.0.1:", 7400+i)
		origins, servers = append(origins, "http://"+address), append(servers, m.signal("--listen", address, "--nats", natsURL))
		m.awaitHealth(origins[i], http.StatusOK)
	}
	return nats, origins, servers
}

func TestServersTellOfALostNATSAndFindItAgain(t *testing.T) {
	denying := func(what string) string {
		return strings.Replace(natsUsers, "}]", `, permissions: {`+what+`: {deny: ">"}}}]`, 1)
	}
	for fault, config := range map[string]string{
		"another password":   strings.Replace(natsUsers, "hunter2", "changed", 1),
		"no subscribing":     denying("subscribe"),
		"no publishing":      denying("publish"),
		"a protocol's limit": natsUsers + "\nmax_control_line: 20",
		"frozen":             "",
	} {
		t.Run(fault, func(t *testing.T) {
			deploy(t, func(m machine) {
				nats, origins, _ := m.cluster(2)
				a := must(m.join(origins[0], "a", signaling.Request{Match: 4}, nil))
				must(m.join(origins[1], "b", signaling.Request{Match: 4}, nil))
				m.until("a sees b", func() bool { return a.Room().Peers == 2 })

				if config == "" {
					must(0, nats.Signal(syscall.SIGSTOP))
				} else {
					stop(nats)
					nats = m.nats(config)
				}
				m.until("the room is split", func() bool { return a.Room().Peers == 1 })
				m.awaitHealth(origins[0], http.StatusServiceUnavailable)
				for range 30 { // It has several more tries in this time.
					time.Sleep(100 * time.Millisecond)
					if status := m.status(origins[0] + "/healthz"); status != http.StatusServiceUnavailable {
						t.Fatalf("/healthz answers %d", status)
					}
				}

				stop(nats)
				m.nats(natsUsers)
				m.until("the room is whole", func() bool { return a.Room().Peers == 2 })
				m.awaitHealth(origins[0], http.StatusOK)
			})
		})
	}
}

func TestARushOverNATSOverfillsNoRoomThoughAServerDies(t *testing.T) {
	deploy(t, func(m machine) {
		_, origins, servers := m.cluster(3)
		var mu sync.Mutex
		sizes := map[string]int{}
		rush := func(origins []string) {
			var joining sync.WaitGroup
			for i := range 100 {
				joining.Go(func() {
					room := must(m.join(origins[i%len(origins)], fmt.Sprint(len(origins), "-", i), signaling.Request{Match: 4}, nil)).Room()
					mu.Lock()
					defer mu.Unlock()
					sizes[room.Name]++
				})
			}
			joining.Wait()
		}
		rush(origins)
		stop(servers[2])
		rush(origins[:2])
		for name, size := range sizes {
			if size != 4 {
				t.Errorf("%s got %d peers", name, size)
			}
		}
	})
}

func TestTheDocumentedUnitOutwaitsALateNATS(t *testing.T) {
	deploy(t, func(m machine) {
		unit := m.documented("ini")
		// It only warns of a setting that is misspelt, or in the wrong section.
		if output, err := exec.Command("systemd-analyze", "verify", m.write("baton-signal.service", unit)).CombinedOutput(); err != nil || strings.Contains(string(output), "baton-signal") {
			t.Errorf("%v: %s", err, output)
		}
		command := regexp.MustCompile(`ExecStart=(.*)`).FindStringSubmatch(strings.ReplaceAll(unit, "\\\n", ""))[1]
		signal := m.signal(append(strings.Fields(command)[1:], "--nats", natsURL)...)
		select {
		case <-signal.Ended:
			t.Fatal("it did not wait")
		case <-time.After(7 * time.Second):
		}
		m.nats(natsUsers)
		m.awaitHealth("https://127.0.0.1", http.StatusOK)
		must(m.join("https://127.0.0.1", "a", signaling.Request{}, m.from("127.0.0.2")))
	})
}
