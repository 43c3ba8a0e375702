package main

import (
	"fmt"
	"time"

	"github.com/baton/baton/internal/signal/daemon"
	"github.com/baton/baton/signaling/server"
)

type tokenCommand struct {
	SecretFile string        `required:"" placeholder:"F" help:"The server's secret."`
	Room       string        `required:"" help:"The room to admit the peer to, or the game to whose rooms."`
	Name       string        `required:"" help:"The peer's name."`
	TTL        time.Duration `default:"1h" help:"How long the token is good for joining. A peer that got in may stay."`
}

func (c *tokenCommand) Run() error {
	if c.TTL <= 0 {
		return fmt.Errorf("--ttl %v is not positive", c.TTL)
	}
	secret, err := daemon.ReadSecret(c.SecretFile)
	if err != nil {
		return err
	}
	token, err := server.NewToken(secret, c.Room, c.Name, time.Now().Add(c.TTL))
	if err != nil {
		return err
	}
	_, err = fmt.Println(token)
	return err
}
