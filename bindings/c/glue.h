/* What the Go side needs from C. This is not part of the library's interface. */
#ifndef BATON_GLUE_H
#define BATON_GLUE_H

#include <stdlib.h>

#include "baton.h"

/* cgo drops const unless a typedef holds it. */
typedef const char const_char;
typedef const void const_void;
typedef const baton_vec3 const_vec3;
typedef const baton_pose const_pose;
typedef const baton_motion const_motion;
typedef const baton_property const_property;
typedef const baton_options const_options;
typedef const baton_link const_link;
typedef const baton_probe const_probe;
typedef const baton_shown const_shown;

#ifdef _WIN32
#define HIDDEN
#else
#define HIDDEN __attribute__((visibility("hidden")))
#endif

/* These start and stop holding one of .NET's signals back on this thread, and report whether that was a change. */
HIDDEN bool hold_signal(void);
HIDDEN bool release_signal(void);

/* The calling thread's error message. */
enum { message_size = 1024 };
HIDDEN char *thread_message(void);

/* Returns a number that no other running thread has. */
static inline uintptr_t thread_id(void) { return (uintptr_t)thread_message(); }

/* Go cannot call through a pointer to a C function. The two that may take long let the signal in. */

static inline void call_on_tick(const baton_options *o) {
    bool released = release_signal();
    o->on_tick(o->user);
    if (released) hold_signal();
}
static inline void call_step(const baton_engine *e, double dt) {
    bool released = release_signal();
    e->step(e->user, dt);
    if (released) hold_signal();
}

static inline bool call_grant(const baton_options *o, const char *object, const char *peer) {
    return o->grant(o->user, object, peer);
}
static inline const char *call_validator(const baton_options *o, const char *object, const baton_evidence *move) {
    return o->validator(o->user, object, move);
}
static inline void call_found(baton_room_found found, uintptr_t user, const baton_room_info *info) { found((void *)user, info); }

static inline const char *call_add(const baton_engine *e, int32_t body, const baton_body *description) {
    return e->add(e->user, body, description);
}
static inline void call_remove(const baton_engine *e, int32_t body) { e->remove(e->user, body); }
static inline void call_set_state(const baton_engine *e, int32_t body, baton_motion motion, bool asleep) {
    e->set_state(e->user, body, &motion, asleep);
}
static inline size_t call_contacts(const baton_engine *e, baton_pair *pairs, size_t capacity) {
    return e->contacts(e->user, pairs, capacity);
}
static inline size_t call_moved(const baton_engine *e, int32_t *bodies, size_t capacity) {
    return e->moved(e->user, bodies, capacity);
}

/* These return their outputs, since a Go variable whose address goes to C moves to the heap. */

typedef struct { baton_motion motion; bool asleep; } body_state;
static inline body_state call_get_state(const baton_engine *e, int32_t body) {
    body_state s = {.asleep = false};
    e->get_state(e->user, body, &s.motion, &s.asleep);
    return s;
}

typedef struct { baton_vec3 pos, normal; double impulse; bool hit; } touch;
static inline touch call_contact(const baton_engine *e, int32_t a, int32_t b) {
    touch t = {.hit = true};
    t.impulse = e->contact(e->user, a, b, &t.pos, &t.normal);
    return t;
}
static inline touch call_cast_static(const baton_engine *e, int32_t body, baton_vec3 from, baton_vec3 to) {
    touch t = {.hit = false};
    t.hit = e->cast_static(e->user, body, &from, &to, &t.pos, &t.normal);
    return t;
}

#endif
