package server

import (
	"bufio"
	"net"
	"net/http"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/time/rate"

	"github.com/baton/baton/signaling"
	"github.com/baton/baton/signaling/internal/wire"
)

// accept makes the connection's WebSocket, and answers the request if that fails.
//
// The websocket package reads some frames without returning from a read. Pings
// and pongs count as messages, and all bytes count too, which bounds the empty
// fragments that it tells nobody of.
func (c *conn) accept(w http.ResponseWriter, r *http.Request) (err error) {
	perSecond := c.server.config.Limits.MessagesPerSecond
	burst := max(10*perSecond, 1+wire.MaxClientMessage/messageUnit)
	c.allowance = rate.NewLimiter(rate.Limit(perSecond), burst)
	meter := &byteMeter{conn: c, allowance: rate.NewLimiter(rate.Limit(perSecond)*rawUnits, burst*rawUnits)}

	// A browser cannot see why a handshake failed, so refusals come after it.
	// That includes the one for a wrong origin.
	options := &websocket.AcceptOptions{Subprotocols: []string{wire.Subprotocol}, InsecureSkipVerify: true}
	onControlFrame(options, func() bool { return c.spend(c.allowance, 1) })
	c.socket, err = websocket.Accept(meteredWriter{w, meter}, r, options)
	if err != nil {
		return err
	}
	c.outbox.socket = c.socket
	c.socket.SetReadLimit(-1) // next has its own, so that it can give a reason.
	return nil
}

// spend takes from an allowance, or refuses the connection and returns false.
func (c *conn) spend(allowance *rate.Limiter, count int) bool {
	if c.refusal.Load() == nil && !allowance.AllowN(time.Now(), count) {
		c.refuse(refusef(signaling.ErrRate, "this peer is over the rate of %d messages a second", c.server.config.Limits.MessagesPerSecond))
	}
	return c.refusal.Load() == nil
}

// meteredWriter puts a meter on the connection that is hijacked from it.
type meteredWriter struct {
	http.ResponseWriter
	meter *byteMeter
}

func (w meteredWriter) Hijack() (_ net.Conn, buffer *bufio.ReadWriter, err error) {
	w.meter.Conn, buffer, err = http.NewResponseController(w.ResponseWriter).Hijack()
	return w.meter, buffer, err
}

// WriteHeaderNow is how the websocket package flushes Gin's writer.
func (w meteredWriter) WriteHeaderNow() {
	if gin, ok := w.ResponseWriter.(interface{ WriteHeaderNow() }); ok {
		gin.WriteHeaderNow()
	}
}

// byteMeter spends one of an allowance for each messageUnit that is read.
type byteMeter struct {
	net.Conn
	conn      *conn
	allowance *rate.Limiter
	unspent   int
}

func (m *byteMeter) Read(buffer []byte) (int, error) {
	n, err := m.Conn.Read(buffer)
	m.unspent += n
	m.conn.spend(m.allowance, m.unspent/messageUnit)
	m.unspent %= messageUnit
	return n, err
}
