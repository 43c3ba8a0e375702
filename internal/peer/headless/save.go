package headless

import (
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/internal/peer/protocol"
)

// A room is kept every keepEvery. If gathering it takes long, the pause is
// keepPause times as long, so that saving takes little of the owners' links.
const keepEvery, keepPause = time.Second, 4

// purpose is what a save was started for.
type purpose uint8

const (
	forOp purpose = iota
	forFile
	forLeaving
)

// saves routes a session's Saved events, which come in the order of the calls.
type saves struct {
	waiting []purpose
	file    *SaveFile // or nil
	log     *slog.Logger

	startedAt, dueAt time.Time
	gathering        bool
	writing          chan error // nil unless the file is being written
	failure          error      // of the latest write
}

func (r *stateRoom) Save() error { return r.startSave(forOp) }

func (r *stateRoom) startSave(why purpose) error {
	err := r.Session.Save()
	if err == nil {
		r.saves.waiting = append(r.saves.waiting, why)
	}
	return err
}

// keep starts the next save for the file when one is due.
func (r *stateRoom) keep(now time.Time) {
	s := &r.saves
	if len(s.writing) > 0 {
		before := s.failure
		if err := s.finishWriting(); err != nil && before == nil {
			r.observer.Event(protocol.Error("", err))
		}
	}
	if s.file != nil && !s.gathering && s.writing == nil && !now.Before(s.dueAt) && !r.leaving.Load() {
		err := r.startSave(forFile) // refused until the session is ready
		s.gathering, s.startedAt = err == nil, now
	}
}

func (s *saves) finishWriting() error {
	if s.writing != nil {
		s.failure, s.writing = <-s.writing, nil
	}
	return s.failure
}

func (r *stateRoom) takeSaved(e baton.Event, now time.Time) {
	s := &r.saves
	why := s.waiting[0]
	s.waiting = s.waiting[1:]
	if why == forOp {
		if file, err := sceneFile(e.Scene); err != nil {
			r.observer.Event(protocol.Error("save", err))
		} else {
			r.observer.Event(protocol.Saved(file, e.Err))
		}
		return
	}
	s.gathering, s.dueAt = false, now.Add(max(keepEvery, keepPause*now.Sub(s.startedAt)))
	_ = s.finishWriting() // only the last save can find one under way, and replaces it
	done := make(chan error, 1)
	s.writing = done
	go func() { done <- s.file.write(e.Scene) }()
	if why == forLeaving {
		r.Session.Leave()
	}
}

// resumesNothing reports whether an event says that the room did not start from the file.
func (s *saves) resumesNothing(e baton.Event) bool {
	return s.file != nil && s.file.Scene != nil && errors.Is(e.Err, baton.ErrOtherScene)
}

// setAside keeps what the file holds. If it cannot, the peer must not go on to replace it.
func (s *saves) setAside() error {
	path, err := s.file.setAside()
	if err != nil {
		s.file = nil
		return fmt.Errorf("the room is running already, and the saved one cannot be set aside: %w", err)
	}
	s.log.Info("the room is running already, so the saved one is set aside", "path", path)
	return nil
}

// Leave first saves the room once more, if it is kept in a file.
func (r *stateRoom) Leave() {
	r.leaving.Store(true)
	if r.saves.file == nil {
		r.Session.Leave()
	} else if err := r.startSave(forLeaving); err != nil {
		r.Session.Leave()
	}
}

func (r *stateRoom) Close() error { return errors.Join(r.Session.Close(), r.saves.finishWriting()) }
