package protocol

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"time"
)

// Client is one program, or person, that follows a server.
type Client struct {
	server *Server
	room   Room
	out    *outbox
	plain  bool

	// The server's lock guards these.
	watch     watch
	contacts  contactWatch
	stateSize int // of the last state, to allocate the next at once
}

// Attach adds a client that gets events on out. If the room is ready already,
// the first event says so.
func (s *Server) Attach(out io.Writer) *Client { return s.attach(out, false) }

// AttachPlain is Attach for a person: plain text, and no changes of owner.
func (s *Server) AttachPlain(out io.Writer) *Client { return s.attach(out, true) }

func (s *Server) attach(out io.Writer, plain bool) *Client {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := &Client{server: s, room: s.room, out: newOutbox(out), plain: plain}
	s.clients[c] = struct{}{}
	if closed(s.ready) {
		c.send(s.readyEvent())
	}
	return c
}

// Done is closed when the client's output has failed or was closed.
func (c *Client) Done() <-chan struct{} { return c.out.done }

// Close detaches the client, and waits for as long as its reader goes on taking
// what is left. It returns an error if any line was not written.
func (c *Client) Close() error {
	c.server.mu.Lock()
	delete(c.server.clients, c)
	c.server.mu.Unlock()
	return c.out.close()
}

// ReadOps carries out the lines of in, until it ends or the peer leaves. A
// failure to read is an error event.
func (c *Client) ReadOps(in io.Reader) {
	reader := bufio.NewReaderSize(in, 64<<10)
	var line []byte
	for !closed(c.server.gone) {
		var err error
		if line, err = readLine(reader, line[:0]); len(line) > 0 {
			c.Do(line)
		}
		if err != nil {
			if !errors.Is(err, io.EOF) {
				c.send(Error("", fmt.Errorf("no more ops can be read: %w", err)))
			}
			return
		}
	}
}

// readLine keeps only enough of a line that is too long to tell that it is.
func readLine(reader *bufio.Reader, line []byte) ([]byte, error) {
	for {
		part, err := reader.ReadSlice('\n')
		part = bytes.TrimSuffix(part, []byte("\n"))
		line = append(line, part[:min(len(part), maxLine+1-len(line))]...)
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}

// Do carries out one line, or sends an error event. It waits until the room is
// ready, and while the client's reader is far behind.
func (c *Client) Do(line []byte) {
	var op string
	var act action
	err := fmt.Errorf("the line is longer than %d MiB", maxLine>>20)
	if len(line) <= maxLine {
		if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))); len(line) == 0 {
			return
		}
		op, act, err = parse(line)
	}
	if op != opQuit {
		select {
		case <-c.server.ready:
		case <-c.server.gone:
			return
		}
		c.out.waitForRoom()
	}
	if err == nil {
		err = c.server.With(func(Room) error { return act(c) })
	}
	if err != nil && !errors.Is(err, ErrGone) {
		c.send(Error(op, err))
	}
}

func (c *Client) send(event Event) {
	if !c.plain {
		c.out.push(entry{line: event.JSON()})
	} else if event.Kind != KindOwner {
		c.out.push(entry{line: []byte(event.String() + "\n")})
	}
}

func (c *Client) answer(kind string, fields any) error {
	line, err := objectEvent(kind, fields)
	if err == nil {
		c.out.push(entry{line: line})
	}
	return err
}

func (c *Client) sendState(names []string) {
	state, now := &c.server.scratch, time.Now()
	c.room.State(state, names, now)
	rest := state.appendRest(make([]byte, 0, c.stateSize+c.stateSize/16))
	c.stateSize = len(rest)
	c.out.push(entry{line: rest, clockZero: now.Add(-state.Clock)})
}
