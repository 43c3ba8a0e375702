/*
 * The functions of baton.h. Nearly each one passes its arguments to its namesake in Go, with two precautions.
 *
 * One of .NET's signals is held back meanwhile: see signals.c.
 *
 * Go dies if it finds a small integer as a pointer. A user may be one, and so is an empty
 * array's address in some languages, so neither reaches Go as a pointer.
 */
#include "_cgo_export.h"

#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT
#endif

#define RETURNING(type, name, parameters, ...)      \
    EXPORT type baton_##name parameters {           \
        bool held = hold_signal();                  \
        type result = baton_go_##name(__VA_ARGS__); \
        if (held) release_signal();                 \
        return result;                              \
    }
#define ENTRY(...) RETURNING(baton_error, __VA_ARGS__)

char *thread_message(void) {
    static _Thread_local char message[message_size];
    return message;
}

EXPORT int32_t baton_version(void) { return BATON_VERSION; }
EXPORT const char *baton_error_message(void) { return thread_message(); }

RETURNING(const char *, build, (void), )
RETURNING(const char *, error_name, (baton_error error), error)
ENTRY(join, (const char *url, const baton_options *options, baton_room *room), url, options, room)
ENTRY(update, (baton_room room), room)
ENTRY(leave, (baton_room room), room)
ENTRY(close, (baton_room room), room)
ENTRY(list_rooms, (const char *url, const char *token, const baton_property *properties, size_t property_count, double timeout, baton_room_found found, void *user),
      url, token, property_count ? properties : NULL, property_count, timeout, found, (uintptr_t)user)
ENTRY(get_room_info, (baton_room room, baton_room_info *info), room, info)
ENTRY(set_closed, (baton_room room, bool closed), room, closed)
ENTRY(set_listed, (baton_room room, bool listed), room, listed)
ENTRY(set_properties, (baton_room room, const baton_property *properties, size_t count), room, count ? properties : NULL, count)
ENTRY(poll, (baton_room room, baton_event *event), room, event)
RETURNING(const char *, event_name, (baton_event_kind kind), kind)
ENTRY(watch_contacts, (baton_room room, bool on), room, on)
ENTRY(get_status, (baton_room room, baton_status *status), room, status)
ENTRY(get_peers, (baton_room room, baton_names *peers), room, peers)
ENTRY(get_hosts, (baton_room room, baton_names *hosts), room, hosts)
ENTRY(get_rules, (baton_room room, baton_rules *rules), room, rules)
ENTRY(get_objects, (baton_room room, baton_names *objects), room, objects)
ENTRY(poses, (baton_room room, const baton_shown **poses, size_t *count), room, poses, count)
ENTRY(get_name, (baton_room room, int32_t id, const char **object), room, id, object)
ENTRY(get_object, (baton_room room, const char *object, baton_object *out), room, object, out)
ENTRY(shown_at, (baton_room room, const char *object, double time, baton_pose *shown, double *shown_time), room, object, time, shown, shown_time)
ENTRY(get_body, (baton_room room, const char *object, baton_body *body), room, object, body)
ENTRY(get_wheel, (baton_room room, const char *vehicle, int32_t index, baton_wheel *wheel), room, vehicle, index, wheel)
ENTRY(spawn, (baton_room room, const char *body, const char *name, const baton_motion *motion, int32_t *id), room, body, name, motion, id)
ENTRY(despawn, (baton_room room, const char *object), room, object)
ENTRY(set, (baton_room room, const char *object, const baton_motion *motion), room, object, motion)
ENTRY(teleport, (baton_room room, const char *object, const baton_motion *motion), room, object, motion)
ENTRY(set_data, (baton_room room, const char *object, uint16_t state, const void *data, size_t size), room, object, state, size ? data : NULL, size)
ENTRY(move, (baton_room room, const char *object, const baton_pose *pose), room, object, pose)
ENTRY(grab, (baton_room room, const char *object), room, object)
ENTRY(release, (baton_room room, const char *object), room, object)
ENTRY(enter, (baton_room room, const char *vehicle), room, vehicle)
ENTRY(exit, (baton_room room, const char *vehicle), room, vehicle)
ENTRY(drive, (baton_room room, const char *vehicle, double throttle, double steer, double brake), room, vehicle, throttle, steer, brake)
ENTRY(walk, (baton_room room, const char *character, baton_vec3 vel, double turn, bool crouch), room, character, vel, turn, crouch)
ENTRY(jump, (baton_room room, const char *character, double speed), room, character, speed)
ENTRY(impulse, (baton_room room, const char *object, baton_vec3 impulse), room, object, impulse)
ENTRY(push, (baton_room room, const char *object, baton_vec3 impulse, const baton_vec3 *at, const baton_vec3 *twist),
      room, object, impulse, at, twist)
ENTRY(force, (baton_room room, const char *object, baton_vec3 force, const baton_vec3 *at, const baton_vec3 *torque), room, object, force, at, torque)
ENTRY(blast, (baton_room room, baton_vec3 pos, double radius, double impulse), room, pos, radius, impulse)
ENTRY(attach, (baton_room room, const char *object, const char *to, const baton_pose *at), room, object, to, at)
ENTRY(sit, (baton_room room, const char *object, const char *vehicle, int32_t seat), room, object, vehicle, seat)
ENTRY(detach, (baton_room room, const char *object), room, object)
ENTRY(joint, (baton_room room, const char *object, const char *id, const char *joint), room, object, id, joint)
ENTRY(get_joints, (baton_room room, const char *object, const char **json), room, object, json)
ENTRY(cast, (baton_room room, baton_vec3 from, baton_vec3 to, const baton_probe *probe, baton_hit *hit), room, from, to, probe, hit)
ENTRY(overlap, (baton_room room, baton_vec3 pos, const baton_probe *probe, baton_names *objects), room, pos, probe, objects)
ENTRY(was_at, (baton_room room, const char *object, baton_vec3 pos, double time, double within, bool *was), room, object, pos, time, within, was)
ENTRY(put, (baton_room room, const char *player, const char *key, const char *json), room, player, key, json)
ENTRY(put_text, (baton_room room, const char *player, const char *key, const char *text), room, player, key, text)
ENTRY(put_number, (baton_room room, const char *player, const char *key, double number), room, player, key, number)
ENTRY(add, (baton_room room, const char *player, const char *key, double amount), room, player, key, amount)
ENTRY(get, (baton_room room, const char *player, const char *key, const char **json), room, player, key, json)
ENTRY(get_text, (baton_room room, const char *player, const char *key, const char **text), room, player, key, text)
ENTRY(get_number, (baton_room room, const char *player, const char *key, double *number), room, player, key, number)
ENTRY(get_keys, (baton_room room, const char *player, baton_names *keys), room, player, keys)
ENTRY(send, (baton_room room, const char *to, const void *data, size_t size), room, to, size ? data : NULL, size)
ENTRY(ask, (baton_room room, const char *to, const void *data, size_t size, double timeout, uint64_t *question),
      room, to, size ? data : NULL, size, timeout, question)
ENTRY(answer, (baton_room room, uint64_t question, const void *data, size_t size), room, question, size ? data : NULL, size)
ENTRY(take, (baton_room room, const char *object), room, object)
ENTRY(save, (baton_room room), room)
ENTRY(remove, (baton_room room, const char *peer), room, peer)
ENTRY(focus, (baton_room room, baton_vec3 pos), room, pos)
ENTRY(set_away, (baton_room room, bool away), room, away)
ENTRY(get_stats, (baton_room room, baton_stats *stats), room, stats)
ENTRY(get_link_stats, (baton_room room, const char *peer, baton_link_stats *stats), room, peer, stats)
ENTRY(set_link, (baton_room room, const baton_link *link), room, link)
ENTRY(simulate, (uint64_t seed, baton_network *network), seed, network)
ENTRY(network_close, (baton_network network), network)
ENTRY(network_join, (baton_network network, const baton_options *options, baton_room *room), network, options, room)
ENTRY(network_advance, (baton_network network, double seconds), network, seconds)
ENTRY(network_set_link, (baton_network network, const char *from, const char *to, const baton_link *link), network, from, to, link)
ENTRY(network_cut, (baton_network network, const char *a, const char *b), network, a, b)
ENTRY(network_heal, (baton_network network), network)
ENTRY(network_crash, (baton_network network, const char *peer), network, peer)
