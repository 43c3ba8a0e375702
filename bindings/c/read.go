package main

// #include "glue.h"
import "C"

import (
	"encoding/json"
	"fmt"
	"unsafe"

	"github.com/baton/baton"
	"github.com/baton/baton/bindings/internal/binding"
	"github.com/baton/baton/internal/room/check"
)

//export baton_go_get_status
func baton_go_get_status(h C.baton_room, out *C.baton_status) C.baton_error {
	return onRoom(h, func(r *room) error {
		status := C.baton_status{name: r.text(r.name)}
		if s, now := r.Session(), r.Now(); s != nil && s.Ready() {
			status.time, status.frame_time = C.double(s.Time().Seconds()), C.double(s.FrameTime().Seconds())
			status.clock, status.next_tick = C.double(s.Clock(now).Seconds()), C.double(max(s.NextTick().Sub(now), 0).Seconds())
			status.cell_size, status.tick_rate, status.ready = C.double(s.CellSize()), C.int32_t(s.TickRate()), C.bool(r.Open())
		}
		store(out, status)
		return nil
	}, sized("status", out))
}

//export baton_go_get_peers
func baton_go_get_peers(h C.baton_room, out *C.baton_names) C.baton_error {
	return read(h, func(r *room, s *baton.Session) error { *out = r.names(s.Peers()); return nil }, given("peers", out))
}

//export baton_go_get_hosts
func baton_go_get_hosts(h C.baton_room, out *C.baton_names) C.baton_error {
	return read(h, func(r *room, s *baton.Session) error { *out = r.names(s.Hosts()); return nil }, given("hosts", out))
}

//export baton_go_get_rules
func baton_go_get_rules(h C.baton_room, out *C.baton_rules) C.baton_error {
	return read(h, func(_ *room, s *baton.Session) error {
		r := s.Rules()
		store(out, C.baton_rules{
			max_speed: C.double(r.MaxSpeed), max_teleport: C.double(r.MaxTeleport), max_acceleration: C.double(r.MaxAcceleration),
			reach: C.double(r.Reach), claim_rate: C.int32_t(r.ClaimRate), spawn_rate: C.int32_t(r.SpawnRate), audit: C.bool(r.Audit),
		})
		return nil
	}, sized("rules", out))
}

//export baton_go_get_objects
func baton_go_get_objects(h C.baton_room, out *C.baton_names) C.baton_error {
	return read(h, func(r *room, s *baton.Session) error {
		var names []string
		for o := range s.Objects() {
			names = append(names, o.Name())
		}
		*out = r.names(names)
		return nil
	}, given("objects", out))
}

//export baton_go_poses
func baton_go_poses(h C.baton_room, out **C.const_shown, count *C.size_t) C.baton_error {
	return onRoom(h, func(r *room) error {
		numbers := r.Poses()
		poses := unsafe.Slice((*C.baton_shown)(unsafe.Pointer(unsafe.SliceData(numbers))), len(numbers)/binding.PoseSize)
		if len(poses) > len(r.poses) {
			C.free(unsafe.Pointer(unsafe.SliceData(r.poses)))
			r.poses = unsafe.Slice((*C.baton_shown)(C.malloc(C.size_t(2*len(poses))*C.sizeof_baton_shown)), 2*len(poses))
		}
		*out, *count = unsafe.SliceData(r.poses), C.size_t(copy(r.poses, poses))
		return nil
	}, given("poses", out), given("count", count))
}

//export baton_go_get_name
func baton_go_get_name(h C.baton_room, id C.int32_t, out **C.const_char) C.baton_error {
	return read(h, func(r *room, _ *baton.Session) error {
		o := r.Object(binding.ID(id))
		if o == nil {
			return fmt.Errorf("an object with the id %d is %w", id, baton.ErrUnknown)
		}
		*out = r.text(o.Name())
		return nil
	}, given("object", out))
}

//export baton_go_get_object
func baton_go_get_object(h C.baton_room, name *C.const_char, out *C.baton_object) C.baton_error {
	return readObject(h, name, func(r *room, o *baton.Object) error {
		state, controls, walk := o.State(), o.Controls(), o.Walk()
		store(out, C.baton_object{
			id: C.int32_t(r.ID(o)), seat: C.int32_t(o.Seat()),
			owner: r.text(o.Owner()), parent: r.text(nameOf(o.Parent())), ground: r.text(nameOf(o.Ground())),
			shown: cPose(o.Shown()), shown_time: C.double(o.ShownTime().Seconds()), motion: cMotion(state.Motion),
			throttle: C.double(controls.Throttle), steer: C.double(controls.Steer), brake: C.double(controls.Brake),
			walk: cVec(walk.Vel), turn: C.double(walk.Turn), crouch: C.bool(walk.Crouch),
			data: r.bytes(state.Data), data_size: C.size_t(len(state.Data)), state: C.uint16_t(state.Word),
			mine: C.bool(o.Mine()), held: C.bool(o.Held()), asleep: C.bool(state.Asleep), is_static: C.bool(o.Static()),
			grounded: C.bool(o.Grounded()), simulated: C.bool(o.Simulated()), in_interest: C.bool(o.InInterest()),
		})
		return nil
	}, sized("out", out))
}

//export baton_go_shown_at
func baton_go_shown_at(h C.baton_room, name *C.const_char, at C.double, out *C.baton_pose, outTime *C.double) C.baton_error {
	return readObject(h, name, func(_ *room, o *baton.Object) error {
		pose, depicted := o.ShownAt(binding.Duration(float64(at)))
		*out = cPose(pose)
		if outTime != nil {
			*outTime = C.double(depicted.Seconds())
		}
		return nil
	}, given("shown", out), check.Within("the time", at, -1e9, 1e9))
}

//export baton_go_get_body
func baton_go_get_body(h C.baton_room, name *C.const_char, out *C.baton_body) C.baton_error {
	return readObject(h, name, func(r *room, o *baton.Object) error {
		body, err := r.body(o.PresentBody())
		if err == nil {
			store(out, body)
		}
		return err
	}, sized("body", out))
}

//export baton_go_get_joints
func baton_go_get_joints(h C.baton_room, name *C.const_char, out **C.const_char) C.baton_error {
	return readObject(h, name, func(r *room, o *baton.Object) error {
		joints, err := json.Marshal(o.Joints())
		if err == nil {
			*out = r.bytes(joints)
		}
		return err
	}, given("json", out))
}

//export baton_go_get_wheel
func baton_go_get_wheel(h C.baton_room, name *C.const_char, index C.int32_t, out *C.baton_wheel) C.baton_error {
	return readObject(h, name, func(r *room, o *baton.Object) error {
		wheels, ok := r.Wheels(o)
		if !ok {
			return fmt.Errorf("%q is %w: it is not a vehicle of the built-in engine", o.Name(), baton.ErrUnsuitable)
		}
		w := wheels[index]
		store(out, C.baton_wheel{pose: cPose(w.Pose), radius: C.double(w.Radius), slip: C.double(w.Slip), grounded: C.bool(w.Grounded)})
		return nil
	}, sized("wheel", out), check.Within("the wheel's index", index, 0, 3))
}

//export baton_go_get_stats
func baton_go_get_stats(h C.baton_room, out *C.baton_stats) C.baton_error {
	return read(h, func(_ *room, s *baton.Session) error {
		stats := s.Stats()
		store(out, C.baton_stats{
			tick: C.uint64_t(stats.Tick), tick_time: C.double(stats.TickTime.Seconds()), load: C.double(stats.Load),
			owned: C.int32_t(stats.Owned), hub: C.bool(stats.Hub),
		})
		return nil
	}, sized("stats", out))
}

//export baton_go_get_link_stats
func baton_go_get_link_stats(h C.baton_room, peer *C.const_char, out *C.baton_link_stats) C.baton_error {
	return read(h, func(r *room, s *baton.Session) error {
		name := goText(peer)
		for _, l := range s.Stats().Links {
			if l.Peer != name {
				continue
			}
			store(out, C.baton_link_stats{
				path: r.text(string(l.Path)), via: r.text(l.Via), linked: C.bool(l.Linked), is_near: C.bool(l.Near), hub: C.bool(l.Hub),
				rtt: C.double(l.RoundTrip.Seconds()), jitter: C.double(l.Jitter.Seconds()), loss: C.double(l.Loss), rate: C.double(l.Rate) / 1000,
				bytes_sent: C.uint64_t(l.BytesSent), bytes_received: C.uint64_t(l.BytesReceived),
				packets_lost: C.uint64_t(l.PacketsLost), packets_missed: C.uint64_t(l.PacketsMissed), late_packets: C.uint64_t(l.LatePackets),
				delay: C.double(l.Delay.Seconds()), extrapolated: C.double(l.Extrapolated),
				correction: C.double(l.Correction), max_correction: C.double(l.MaxCorrection),
			})
			return nil
		}
		return fmt.Errorf("another peer named %q is %w", name, baton.ErrUnknown)
	}, given("peer", peer), sized("stats", out))
}
