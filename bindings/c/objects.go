package main

// #include "glue.h"
import "C"

import (
	"cmp"

	"github.com/baton/baton"
	"github.com/baton/baton/scene"
)

//export baton_go_spawn
func baton_go_spawn(h C.baton_room, description, name *C.const_char, motion *C.const_motion, out *C.int32_t) C.baton_error {
	return onRoom(h, func(r *room) error {
		body, err := scene.ParseBody([]byte(goText(description)))
		if err != nil {
			return err
		}
		body.Name = cmp.Or(goText(name), body.Name)
		if motion != nil {
			m := goMotion(*motion)
			body.Pos, body.Rot, body.Vel, body.Spin = m.Pos, m.Rot, m.Vel, m.Spin
		}
		id, err := r.Spawn(body)
		if err == nil && out != nil {
			*out = C.int32_t(id)
		}
		return err
	}, given("body", description))
}

//export baton_go_despawn
func baton_go_despawn(h C.baton_room, object *C.const_char) C.baton_error {
	return actOn(h, object, (*baton.Session).Despawn)
}

// setMotion keeps the game's own part of the state.
func setMotion(h C.baton_room, object *C.const_char, motion *C.const_motion, set func(*baton.Session, string, baton.State) error) C.baton_error {
	return actOn(h, object, func(s *baton.Session, name string) error {
		o, err := find(s, name)
		if err != nil {
			return err
		}
		state := o.State()
		state.Motion = goMotion(*motion)
		return set(s, name, state)
	}, given("motion", motion))
}

//export baton_go_set
func baton_go_set(h C.baton_room, object *C.const_char, motion *C.const_motion) C.baton_error {
	return setMotion(h, object, motion, (*baton.Session).Set)
}

//export baton_go_teleport
func baton_go_teleport(h C.baton_room, object *C.const_char, motion *C.const_motion) C.baton_error {
	return setMotion(h, object, motion, (*baton.Session).Teleport)
}

//export baton_go_set_data
func baton_go_set_data(h C.baton_room, object *C.const_char, state C.uint16_t, data *C.const_void, size C.size_t) C.baton_error {
	bytes, err := goBytes(data, size)
	return actOn(h, object, func(s *baton.Session, name string) error { return s.SetData(name, uint16(state), bytes) }, err)
}

//export baton_go_move
func baton_go_move(h C.baton_room, object *C.const_char, pose *C.const_pose) C.baton_error {
	return actOn(h, object, func(s *baton.Session, name string) error { return s.Move(name, goPose(*pose)) }, given("pose", pose))
}

//export baton_go_grab
func baton_go_grab(h C.baton_room, object *C.const_char) C.baton_error {
	return actOn(h, object, (*baton.Session).Grab)
}

//export baton_go_release
func baton_go_release(h C.baton_room, object *C.const_char) C.baton_error {
	return actOn(h, object, (*baton.Session).Release)
}

//export baton_go_enter
func baton_go_enter(h C.baton_room, vehicle *C.const_char) C.baton_error {
	return actOn(h, vehicle, (*baton.Session).Enter)
}

//export baton_go_exit
func baton_go_exit(h C.baton_room, vehicle *C.const_char) C.baton_error {
	return actOn(h, vehicle, (*baton.Session).Exit)
}

//export baton_go_drive
func baton_go_drive(h C.baton_room, vehicle *C.const_char, throttle, steer, brake C.double) C.baton_error {
	return actOn(h, vehicle, func(s *baton.Session, name string) error {
		return s.Drive(name, baton.Controls{Throttle: float64(throttle), Steer: float64(steer), Brake: float64(brake)})
	})
}

//export baton_go_walk
func baton_go_walk(h C.baton_room, character *C.const_char, vel C.baton_vec3, turn C.double, crouch C.bool) C.baton_error {
	return actOn(h, character, func(s *baton.Session, name string) error {
		return s.Walk(name, baton.Walk{Vel: goVec(vel), Turn: float64(turn), Crouch: bool(crouch)})
	})
}

//export baton_go_jump
func baton_go_jump(h C.baton_room, character *C.const_char, speed C.double) C.baton_error {
	return actOn(h, character, func(s *baton.Session, name string) error { return s.Jump(name, float64(speed)) })
}

//export baton_go_impulse
func baton_go_impulse(h C.baton_room, object *C.const_char, impulse C.baton_vec3) C.baton_error {
	return baton_go_push(h, object, impulse, nil, nil)
}

//export baton_go_push
func baton_go_push(h C.baton_room, object *C.const_char, impulse C.baton_vec3, at, twist *C.const_vec3) C.baton_error {
	return actOn(h, object, func(s *baton.Session, name string) error {
		return s.Push(name, baton.Push{Impulse: goVec(impulse), At: goPoint(at), Twist: goVecOrZero(twist)})
	})
}

//export baton_go_force
func baton_go_force(h C.baton_room, object *C.const_char, force C.baton_vec3, at, torque *C.const_vec3) C.baton_error {
	return actOn(h, object, func(s *baton.Session, name string) error {
		return s.Force(name, baton.Force{Force: goVec(force), At: goPoint(at), Torque: goVecOrZero(torque)})
	})
}

//export baton_go_blast
func baton_go_blast(h C.baton_room, pos C.baton_vec3, radius, impulse C.double) C.baton_error {
	return act(h, func(s *baton.Session) error { return s.Blast(goVec(pos), float64(radius), float64(impulse)) })
}

//export baton_go_attach
func baton_go_attach(h C.baton_room, object, to *C.const_char, at *C.const_pose) C.baton_error {
	return actOn(h, object, func(s *baton.Session, name string) error {
		return s.Attach(name, goText(to), goPose(*at))
	}, given("to", to), given("at", at))
}

//export baton_go_sit
func baton_go_sit(h C.baton_room, object, vehicle *C.const_char, seat C.int32_t) C.baton_error {
	return actOn(h, object, func(s *baton.Session, name string) error {
		return s.Sit(name, goText(vehicle), int(seat))
	}, given("vehicle", vehicle))
}

//export baton_go_detach
func baton_go_detach(h C.baton_room, object *C.const_char) C.baton_error {
	return actOn(h, object, (*baton.Session).Detach)
}

//export baton_go_joint
func baton_go_joint(h C.baton_room, object, id, description *C.const_char) C.baton_error {
	return actOn(h, object, func(s *baton.Session, name string) error {
		if description == nil {
			return s.RemoveJoint(name, goText(id))
		}
		joint, err := scene.ParseJoint([]byte(goText(description)))
		if err != nil {
			return err
		}
		return s.SetJoint(name, goText(id), joint)
	}, given("id", id))
}
