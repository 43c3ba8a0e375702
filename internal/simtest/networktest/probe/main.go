// Command probe is a player that does as package networktest tells it. Its
// arguments are its name and the test's URL.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"log"
	"log/slog"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/baton/baton/internal/simtest/networktest"
	"github.com/baton/baton/mesh"
	"github.com/baton/baton/signaling"
	"github.com/baton/baton/transport"
)

const interval = 100 * time.Millisecond

type probe struct {
	log logBuffer

	mu      sync.Mutex
	status  networktest.Status
	room    *mesh.Mesh
	members map[transport.Peer]int // with their datagrams
}

func main() {
	p := &probe{status: networktest.Status{Name: os.Args[1]}}
	orders := make(chan networktest.Order, 16)
	go func() {
		for order := range orders {
			p.obey(order)
		}
	}()
	for last := 0; ; time.Sleep(interval) {
		order, err := report(os.Args[2], p.frame())
		if err != nil {
			log.Print(err)
		} else if order.Number != last {
			last = order.Number
			orders <- order
		}
	}
}

func report(url string, status networktest.Status) (order networktest.Order, err error) {
	body, err := json.Marshal(status)
	if err != nil {
		return order, err
	}
	response, err := http.Post(url, "application/json", bytes.NewReader(body))
	if err != nil {
		return order, err
	}
	defer response.Body.Close()
	err = json.NewDecoder(response.Body).Decode(&order)
	return order, err
}

func (p *probe) obey(order networktest.Order) {
	p.mu.Lock()
	name, room := p.status.Name, p.room
	p.room, p.members, p.status.Left = nil, map[transport.Peer]int{}, 0
	p.mu.Unlock()

	start := time.Now()
	var err error
	if room != nil {
		room, err = nil, room.Close()
	}
	if order.URL != "" {
		logger := slog.New(slog.NewTextHandler(&p.log, &slog.HandlerOptions{Level: slog.LevelDebug}))
		options := mesh.Options{Name: name, Room: order.Room, ICEServers: order.ICEServers, Logger: logger}
		room, err = mesh.Join(context.Background(), order.URL, options)
	}
	var rooms []signaling.Room
	if err == nil && order.Room.Match > 0 {
		rooms, err = signaling.ListRooms(context.Background(), order.URL, signaling.ListOptions{})
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	p.room, p.status.Done, p.status.Took, p.status.Err = room, order.Number, time.Since(start), ""
	p.status.Rooms = rooms
	if err != nil {
		p.status.Err = err.Error()
	}
}

// logBuffer holds the mesh's log until it is reported.
type logBuffer struct {
	mu   sync.Mutex
	text []byte
}

func (b *logBuffer) Write(line []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.text = append(b.text, line...)
	return len(line), nil
}

func (b *logBuffer) take() (text string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	text, b.text = string(b.text), nil
	return text
}

// frame sends every member a datagram, and returns the status.
func (p *probe) frame() networktest.Status {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.room != nil {
		p.poll()
	}
	status := p.status
	status.Peers = map[string]networktest.Peer{}
	for member, datagrams := range p.members {
		p.room.Send(member, make([]byte, transport.MaxDatagram))
		status.Peers[member.Name] = networktest.Peer{Path: p.room.Route(member).Path, Datagrams: datagrams}
	}
	status.Log = p.log.take()
	return status
}

func (p *probe) poll() {
	for event, ok := p.room.Poll(); ok; event, ok = p.room.Poll() {
		switch event.Kind {
		case transport.Joined:
			p.members[event.Peer] = 0
		case transport.Received:
			p.members[event.Peer]++
		case transport.Left:
			delete(p.members, event.Peer)
			p.status.Left++
		}
	}
}
