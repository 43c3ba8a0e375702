package baton

import (
	"time"

	"github.com/baton/baton/internal/room/packet"
)

// A newcomer has the world from one peer. Were that false, it would seem to defy
// physics, and so would everybody else to it. So it takes nobody's word for a
// scene that it has, and peers whose worlds may differ do not vote on each other's physics.

// agreeWithin is how long comparing digests may take to bring what a newcomer was not given.
const agreeWithin = 10 * time.Second

// ownScene is what a peer with rules keeps of Config.Scene.
type ownScene struct {
	setting packet.Setting
	bodies  map[string]*Body
}

func (s *Session) keepScene() {
	j, own := &s.joining, &s.police.scene
	if !s.config.Rules.any() {
		return
	}
	own.setting, own.bodies = j.setting, make(map[string]*Body, len(j.bodies))
	for i := range j.bodies {
		own.bodies[j.bodies[i].Name] = &j.bodies[i]
	}
}

// trueSetting returns this peer's own setting in place of one that names its scene.
func (s *Session) trueSetting(told packet.Setting) packet.Setting {
	if own := s.police.scene.setting; own.Scene != 0 && own.Scene == told.Scene {
		return own
	}
	return told
}

// trueDescription does the same for a body of that scene.
func (s *Session) trueDescription(record *packet.Record) string {
	own := &s.police.scene
	body := own.bodies[record.Name]
	if body == nil || record.Birth != (packet.Birth{}) || s.setting.Scene != 0 && s.setting.Scene != own.setting.Scene {
		return record.Body
	}
	draft := Object{body: *body, static: body.Static()}
	if draft.describe() != nil {
		return record.Body
	}
	return draft.description
}

// sharesWorld reports whether a peer has this one's gravity, and has had time to get its objects.
func (s *Session) sharesWorld(p *peer) bool {
	return p.welcome.Setting == s.setting && (p.conduct.agreedAt != 0 || s.frame-max(p.status.ReadyAt, s.readyAt) > agreeWithin)
}

// playsByOtherRules reports whether a peer's snapshots cannot be read or judged
// here, since one of the two was told false rules.
func (s *Session) playsByOtherRules(p *peer) bool {
	other := s.Rules().any() && p.welcome.Room == s.room && p.welcome.Rules != s.rules
	if other && s.ready {
		s.complain(p, "", Evidence{Rule: RuleWorld})
	}
	return other
}

// noteArrival follows up an object that another peer introduced.
func (s *Session) noteArrival(p *peer, o *Object) {
	if !s.ready {
		return
	}
	// Only a spawned object's identity covers its description.
	o.scrutiny.arrivedAt, o.scrutiny.hearsay = s.uptime, o.birth.Spawner == 0 && s.uptime >= s.police.sceneUntil
	s.tellOfScenery(o, p)
	s.noteUpheaval(o)
}

// tellOfScenery passes on at once that a static body came, or that any went. Told
// to some peers alone, that would make an owner seem to hover or to pass through a wall.
func (s *Session) tellOfScenery(o *Object, from *peer) {
	if !o.static && !o.gone || !s.rules.Conduct.Audit || !s.ready {
		return
	}
	if o.static && o.gone {
		s.police.demolishedUntil = s.uptime + time.Second
	}
	for _, p := range s.roster.members {
		switch {
		case p == from || !p.streaming:
		case o.gone:
			p.obituaries = append(p.obituaries, o.id)
		default:
			p.sendRecord(o)
		}
	}
}
