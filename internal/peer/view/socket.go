package view

import (
	"context"
	"time"

	"github.com/coder/websocket"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/peer/protocol"
	"github.com/baton/baton/internal/strictjson"
)

// request is one message from a page. Only look is answered.
type request struct {
	Op string `json:"op" is:"required" oneof:"look,enter,exit,drive,walk,push,link,cut,kill,add,restack"`

	// Screens names the peers to look at, and Time the moment of a recording.
	Screens []string `json:"screens" count:"screens"`
	Time    float64  `json:"time" range:"time"`

	// Peer is who acts, or is acted on.
	Peer   string `json:"peer"`
	Object string `json:"object" count:"name"`
	protocol.Controls
	Vel     geom.Vec3 `json:"vel" range:"walk"`
	Turn    float64   `json:"turn" range:"walk"`
	Jump    float64   `json:"jump" range:"walk"`
	Impulse geom.Vec3 `json:"impulse" range:"impulse"`
	impairment
	Cut bool `json:"cut"`
}

// impairment is the part of a bad link that a page sets. Times are in seconds.
type impairment struct {
	Delay  float64 `json:"delay" range:"delay"`
	Jitter float64 `json:"jitter" range:"delay"`
	Loss   float64 `json:"loss" range:"share"`
}

var requestFormat = &strictjson.Format{Ranges: ranges}

func parseRequest(data []byte) (r request, err error) {
	if err := strictjson.CheckSyntax(data); err != nil {
		return r, err
	}
	return r, requestFormat.Decode(data, &r)
}

// converse carries out a page's requests until it or ctx ends.
func converse(ctx context.Context, socket *websocket.Conn, subject Subject) {
	visit := subject.visit()
	defer visit.close()
	socket.SetReadLimit(maxRequest)
	var failures notices
	var nextPicture time.Time
	for {
		_, data, err := socket.Read(ctx)
		if err != nil {
			return
		}
		r, err := parseRequest(data)
		switch {
		case err != nil:
		case r.Op != "look":
			err = visit.do(ctx, r)
		default:
			time.Sleep(time.Until(nextPicture))
			nextPicture = time.Now().Add(picturePeriod)
			picture := visit.look(r)
			picture.Notices = append(picture.Notices, failures.take()...)
			if send(ctx, socket, picture) != nil {
				return
			}
		}
		if err != nil {
			failures.add(err.Error())
		}
	}
}

func send(ctx context.Context, socket *websocket.Conn, p picture) error {
	message, err := p.encode()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	return socket.Write(ctx, websocket.MessageBinary, message)
}

// notices are things to tell the person at a page.
type notices []string

func (n *notices) add(text string) {
	if len(*n) < maxNotices {
		*n = append(*n, text)
	}
}

func (n *notices) take() (taken []string) {
	taken, *n = *n, nil
	return taken
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }
