/*
 * Baton keeps one physics world in step across players' machines, with no game server.
 *
 *     baton_options options = {.struct_size = sizeof options, .name = "red"};
 *     baton_room room;
 *     if (baton_join("wss://example.org/yard", &options, &room) != BATON_OK)
 *         fail(baton_error_message());
 *
 *     while (baton_update(room) == BATON_OK) {               // once a frame
 *         baton_event event = {.struct_size = sizeof event};
 *         while (baton_poll(room, &event) == BATON_OK)
 *             if (event.kind == BATON_EVENT_READY) baton_enter(room, "car");
 *         baton_drive(room, "car", throttle, steer, 0);
 *         baton_poses(room, &poses, &count);                 // and draw them
 *     }
 *     baton_close(room);
 *
 * UNITS    Metres, kilograms, seconds and radians. y is up, axes are right-handed, and a
 *          vehicle faces +z. Text is UTF-8. Peers and objects go by name.
 *
 * ERRORS   A call that fails returns a code and changes nothing, its outputs included. A stale
 *          handle and a null pointer are errors. NULL is allowed only where it is mentioned.
 *
 * MEMORY   You never free anything, and Baton keeps none of your pointers but `user` and the
 *          callbacks. What a room gives you, also through pointers in a struct, lasts until
 *          its next baton_update or baton_close. What a callback is given lasts until it returns.
 *          Text that Baton gives is "" if there is none, and is NULL only where that is mentioned.
 *
 * THREADS  A room belongs to one thread at a time, and a second one gets BATON_ERROR_BUSY.
 *          Callbacks run inside your own calls, on your thread. They must return: no C++
 *          exception or longjmp may leave them. Only baton_close and baton_list_rooms wait.
 *
 * VERSIONS A program built against this header runs with every later library. Where a struct
 *          starts with struct_size, set that to its sizeof and zero the rest: such structs grow
 *          at the end, and zero means the default. Expect new errors and kinds of event.
 *
 * The library can be neither unloaded nor used in the child of a fork.
 */
#ifndef BATON_H
#define BATON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Versions and errors ---- */

/* It rises by one with each release that adds to this header. */
#define BATON_VERSION 1

/* The loaded library's BATON_VERSION. A program needs at least the one that it was built with. */
int32_t baton_version(void);

/* The release or commit that the library was built from. It lasts for ever. */
const char *baton_build(void);

/* A .NET program calls this before anything else, as the C# wrapper does. Without it, Go's runtime
 * and .NET's collector crash each other on Unix. Mono and other hosts have no need of it. */
void baton_host_dotnet(void);

typedef int32_t baton_error;
enum {
    BATON_NO_EVENT = -1, /* only from baton_poll, and no failure */
    BATON_OK = 0,
    BATON_ERROR_INVALID = 1,      /* a null pointer, or a malformed argument, option or scene */
    BATON_ERROR_STALE_HANDLE = 2, /* it was closed, or never made */
    BATON_ERROR_INTERNAL = 3,     /* a fault in Baton, which ends the room */
    BATON_ERROR_NOT_READY = 4,    /* BATON_EVENT_READY has not come yet */
    BATON_ERROR_CLOSED = 5,       /* this peer has left the room */
    BATON_ERROR_REMOVED = 6,      /* most hosts voted this peer out */
    BATON_ERROR_UNKNOWN = 7,      /* the room has no such object or peer */
    BATON_ERROR_NAME_TAKEN = 8,   /* by another object, or another peer */
    BATON_ERROR_TAKEN = 9,        /* another peer holds the object, or will not part with it */
    BATON_ERROR_NOT_OWNER = 10,   /* this peer must own or hold the object first */
    BATON_ERROR_UNSUITABLE = 11,  /* of the wrong kind, such as a crate to drive or text to add to */
    BATON_ERROR_RANGE = 12,       /* a number or a size is out of range, or not a number */
    BATON_ERROR_FULL = 13,        /* the room has all the objects or values that it can */
    BATON_ERROR_BUSY = 14,        /* a queue is full, or another call on the room is under way */
    BATON_ERROR_TIMEOUT = 15,     /* other peers did not answer in time */
    BATON_ERROR_OTHER_SCENE = 16, /* the room was started from another scene than this peer's */
    BATON_ERROR_UNREACHABLE = 17, /* the signal server, or every peer of the room */
    /* The signal server's refusals. */
    BATON_ERROR_VERSION = 18,     /* it speaks another version */
    BATON_ERROR_ORIGIN = 19,      /* only web pages get this */
    BATON_ERROR_TOKEN = 20,       /* the token is missing, or not valid here */
    BATON_ERROR_REPLACED = 21,    /* a newer connection took this peer's name */
    BATON_ERROR_ROOM_FULL = 22,
    BATON_ERROR_ROOM_CLOSED = 23,
    BATON_ERROR_NO_ROOM = 24,     /* no room of the game has the code */
    BATON_ERROR_SERVER_FULL = 25,
    BATON_ERROR_RATE = 26,        /* too many joins, lists or codes from this address */
    BATON_ERROR_DRAINING = 27     /* it is shutting down */
};

/* Why this thread's latest failed call failed, for people. It lasts until the next one fails. */
const char *baton_error_message(void);

/* An error's word, such as "not_owner". It lasts for ever. */
const char *baton_error_name(baton_error error);

/* ---- Plain values. These structs never change. ---- */

typedef struct baton_vec3 { double x, y, z; } baton_vec3;

/* A rotation. All zeros means none. */
typedef struct baton_quat { double x, y, z, w; } baton_quat;

typedef struct baton_pose {
    baton_vec3 pos;
    baton_quat rot;
} baton_pose;

typedef struct baton_motion {
    baton_vec3 pos;
    baton_quat rot;
    baton_vec3 vel, spin; /* m/s and rad/s, along the world's axes */
} baton_motion;

typedef struct baton_names {
    const char *const *items;
    size_t count;
} baton_names;

/* One of a room's properties, such as "mode" and "race". */
typedef struct baton_property { const char *name, *value; } baton_property;

/* ---- Joining and leaving ---- */

/* One peer's part in a room. All zeros is never a room, and a closed one's handle is not used again. */
typedef struct baton_room { uint32_t handle; } baton_room;

typedef struct baton_engine baton_engine;     /* see "Your own physics" */
typedef struct baton_evidence baton_evidence; /* see "Events" */

/* A STUN or TURN server. The username and the credential may be NULL. */
typedef struct baton_ice_server { const char *url, *username, *credential; } baton_ice_server;

/* A bad link to test on, in each direction. */
typedef struct baton_link {
    size_t struct_size;
    double delay, jitter;     /* the mean, and how far it varies either way */
    double loss, duplication; /* shares of the datagrams, 0 to 1 */
    double bandwidth;         /* kbit/s; 0 is no limit */
} baton_link;

/* Bounds on what owners do, against cheats. Zero sets none. */
typedef struct baton_rules {
    size_t struct_size;
    double max_speed;
    double max_teleport;            /* how far, once a second. It needs max_speed. */
    double max_acceleration;        /* apart from falling and being hit */
    double reach;                   /* how far from what it holds a peer may take an object */
    int32_t claim_rate, spawn_rate; /* the most taken from one peer in a second; 2,000 by default */
    bool audit;                     /* hosts replay others' objects. It needs the built-in engine. */
} baton_rules;

/* The steps and ranges of snapshots, with their defaults. */
typedef struct baton_precision {
    size_t struct_size;
    double position;               /* 1/1024 */
    double velocity, spin;         /* 1/512 */
    double max_velocity, max_spin; /* 512 */
    int32_t rotation_bits;         /* 12 */
} baton_precision;

enum {
    BATON_INTERFACES_AUTO = 0,     /* LOOPBACK if the URL names this machine, and otherwise ALL */
    BATON_INTERFACES_LOOPBACK = 1, /* links to peers stay on this machine */
    BATON_INTERFACES_ALL = 2
};

enum {
    BATON_SMOOTHING_INTERPOLATE = 0, /* others' objects are shown slightly in the past, on their true path */
    BATON_SMOOTHING_PREDICT = 1      /* they are shown at the present */
};

/* Only the name is needed: every other pointer may be NULL. Numbers in comments are defaults. */
typedef struct baton_options {
    size_t struct_size;
    const char *name;  /* this peer's, unique in the room */
    const char *token; /* for a signal server that demands one */

    /* The starting world. Only the first peer's counts, and one that has none gets the room's. */
    const char *scene;      /* a scene file's content, */
    const char *scene_file; /* or its path, which a scene with models needs */

    /* With match, create or code, the URL names a game, and the server finds one of its rooms. */
    int32_t match;    /* the fullest that has fewer than this many peers, or a new one */
    int32_t create;   /* a new one of this size, private unless listed */
    const char *code; /* the one that has this code */
    const baton_property *properties; /* a match must have these, and a new room gets them */
    size_t property_count;
    bool listed; /* lists and matches may find the room, if this peer makes it */

    /* The network. */
    int32_t interfaces;                  /* BATON_INTERFACES_... */
    const baton_ice_server *ice_servers; /* besides the signal server's. None is built in. */
    size_t ice_server_count;
    int32_t budget;         /* the most kbit/s sent to any one peer; 256 */
    int32_t upload_limit;   /* the most kbit/s sent to all together; no limit */
    int32_t relay_limit;    /* the most kbit/s relayed for others; 4,000 */
    const baton_link *link; /* makes this peer's link worse */

    /* This peer's own settings. */
    double send_rate;        /* snapshots a second; 20 */
    double fitness_bias;     /* -0.5 to 0.5: how much worse or better than usual it is as a host */
    double delay;            /* pins how far in the past others are shown; it adapts */
    const baton_vec3 *focus; /* as baton_focus, so that the nearest objects come first */
    int32_t smoothing;       /* BATON_SMOOTHING_... */

    /* The room's settings. Those of its first peer count. */
    int32_t tick_rate; /* 60 */
    int32_t min_hosts; /* 5 */
    double host_share; /* the least share of the peers that host; 0.2 */
    double cell_size;  /* the edge of a cell of interest; 256 */
    const baton_precision *precision;
    const baton_rules *rules;

    /* In place of the built-in physics. */
    const baton_engine *engine;
    bool no_physics; /* nothing falls or collides, for a game that moves everything itself */

    /* Callbacks, which get user. Only on_tick may change the room; the others may read it. */
    void *user;
    /* Runs after every tick until this peer leaves. The time and the shown poses are that tick's. */
    void (*on_tick)(void *user);
    /* May a peer have an object of this one's whose policy is "request"? By default, if it is not held. */
    bool (*grant)(void *user, const char *object, const char *peer);
    /* Judges each snapshot of another peer's object. It returns the rule that is broken, which is
     * copied at once: move->rule to agree, NULL to excuse the move, or one of the game's own. */
    const char *(*validator)(void *user, const char *object, const baton_evidence *move);
} baton_options;

/* Starts to join the room at a URL such as "wss://example.org/yard", or to found it. A later
 * baton_update brings BATON_EVENT_READY, or BATON_EVENT_CLOSED with the cause. Close it either way. */
baton_error baton_join(const char *url, const baton_options *options, baton_room *room);

/* Reads the network, runs the ticks that are due and sends what has changed. Call it once a frame.
 * It drops the events that were not polled. Once BATON_EVENT_CLOSED has come, it returns the
 * cause, which is BATON_ERROR_CLOSED after baton_leave. */
baton_error baton_update(baton_room room);

/* Starts to hand over what this peer owns, so that its last messages and states arrive even on
 * a lossy link. Go on updating: BATON_EVENT_CLOSED comes within a second. */
baton_error baton_leave(baton_room room);

/* Says goodbye and frees the room, in whatever state it is. No callback runs afterwards.
 * It waits for about a round trip, and a second or so at most. */
baton_error baton_close(baton_room room);

/* ---- Finding a game ---- */

/* A room as the signal server describes it. Players write the properties: show them as text. */
typedef struct baton_room_info {
    size_t struct_size;
    const char *name;    /* the code of a game's room, or else the URL's path */
    int32_t peers, size; /* size is 0 for a member of a room that a URL names */
    const baton_property *properties;
    size_t property_count;
    bool listed, closed;
} baton_room_info;

/* Calls found for each of a game's open, listed rooms that has the properties, fullest first.
 * It waits for the server for up to timeout seconds. The token and user may be NULL. */
typedef void (*baton_room_found)(void *user, const baton_room_info *info);
baton_error baton_list_rooms(const char *url, const char *token, const baton_property *properties,
                             size_t property_count, double timeout, baton_room_found found, void *user);

baton_error baton_get_room_info(baton_room room, baton_room_info *info);

/* Any member may change the room on the signal server. BATON_EVENT_ROOM follows once it is so. */
baton_error baton_set_closed(baton_room room, bool closed); /* keeps newcomers out */
baton_error baton_set_listed(baton_room room, bool listed);
baton_error baton_set_properties(baton_room room, const baton_property *properties, size_t count);

/* ---- Events ---- */

/* Each kind, with the fields that it sets. An object comes with its id. */
typedef int32_t baton_event_kind;
enum {
    BATON_EVENT_READY = 1,     /* room. The objects that are there by now get no events of their own. */
    BATON_EVENT_JOINED = 2,    /* peer */
    BATON_EVENT_LEFT = 3,      /* peer */
    BATON_EVENT_SPAWNED = 4,   /* object */
    BATON_EVENT_DESPAWNED = 5, /* object */
    BATON_EVENT_OWNER = 6,     /* object, peer, held */
    BATON_EVENT_REVOKED = 7,   /* object, peer, error. This peer lost a seat or a hold to that one. */
    BATON_EVENT_MESSAGE = 8,   /* peer, data */
    BATON_EVENT_ERROR = 9,     /* error, maybe peer or object. No call could return it. The room goes on. */
    BATON_EVENT_VIOLATION = 10, /* peer, object, evidence. This peer saw that one break a rule. */
    BATON_EVENT_CONVICTED = 11, /* peer, object, evidence. Most hosts saw it, and the object is taken away. */
    BATON_EVENT_REMOVED = 12,  /* peer, evidence. Most hosts voted it out. */
    BATON_EVENT_VALUE = 13,    /* key, player, peer, and as data the JSON, or nothing if it is deleted */
    BATON_EVENT_TAKEN = 14,    /* object, peer, data. Once, on every peer. DESPAWNED follows. */
    BATON_EVENT_REFUSED = 15,  /* object, error. This peer's take ended without a winner. */
    BATON_EVENT_ASKED = 16,    /* peer, question, data */
    BATON_EVENT_ANSWERED = 17, /* peer, question, and data or error */
    BATON_EVENT_SAVED = 18,    /* as data, a scene file's content. And error if some owners did not answer. */
    BATON_EVENT_ATTACHED = 19, /* object, parent */
    BATON_EVENT_DETACHED = 20, /* object */
    BATON_EVENT_JOINT_REMOVED = 21, /* object, and as key the joint's ID. It broke, or was removed. */
    BATON_EVENT_CONTACT = 22,  /* contact, after baton_watch_contacts */
    BATON_EVENT_PROGRESS = 23, /* bytes, total. Before READY, while a level is being fetched. */
    BATON_EVENT_ROOM = 24,     /* room. It has closed or opened, or its listing or properties have changed. */
    BATON_EVENT_CLOSED = 25    /* error, unless the game left. It is the last. */
};

/* Two objects begin or cease to touch, or b enters or leaves the sensor a. */
typedef struct baton_contact {
    const char *a, *b;
    baton_vec3 pos, normal; /* as a touch begins. The normal is from a to b. */
    double impulse;
    bool began, sensor;
    bool mine; /* true on one peer only. Act on those to act once in the room. */
} baton_contact;

/* What a peer was seen to do. */
struct baton_evidence {
    const char *rule;       /* such as "speed" or "teleport" */
    double measured, limit; /* if the rule has a limit */
    double from_time, to_time;
    baton_motion from, to; /* the owner's own snapshots at those times, for a rule on motion */
    baton_names voters;
};

typedef struct baton_event {
    size_t struct_size;
    baton_event_kind kind;
    int32_t id; /* the object's. It is -1 for none, and for one that came and went within this update. */
    const char *object, *peer, *parent, *key;
    const char *player; /* whose value it is, or "" for the room's */
    const char *data;   /* any bytes, and a zero after them */
    size_t data_size;
    uint64_t question;
    const char *message; /* the error, for people */
    baton_error error;
    int32_t bytes, total;
    bool held;
    /* Each is NULL unless the kind sets it. */
    const baton_contact *contact;
    const baton_evidence *evidence;
    const baton_room_info *room;
} baton_event;

/* Gives the next event of the latest update, or returns BATON_NO_EVENT. */
baton_error baton_poll(baton_room room, baton_event *event);

/* A kind's word, such as "joined". It lasts for ever. */
const char *baton_event_name(baton_event_kind kind);

/* Starts or stops BATON_EVENT_CONTACT, for the contacts that this peer's engine sees. */
baton_error baton_watch_contacts(baton_room room, bool on);

/* ---- Reading the room. It can be read from READY until baton_close. ---- */

typedef struct baton_status {
    size_t struct_size;
    const char *name;  /* this peer's */
    double time;       /* of the latest tick, on the room clock that all peers share */
    double frame_time; /* that the shown poses are for */
    double clock;      /* what the room clock reads now */
    double next_tick;  /* seconds from now. A peer that draws nothing sleeps so long. */
    double cell_size;
    int32_t tick_rate;
    bool ready; /* the room takes changes: from READY until it starts to leave */
} baton_status;

/* This works in any state of the room. Before READY only the name is set. */
baton_error baton_get_status(baton_room room, baton_status *status);

baton_error baton_get_peers(baton_room room, baton_names *peers); /* sorted, this one included */
baton_error baton_get_hosts(baton_room room, baton_names *hosts);
baton_error baton_get_rules(baton_room room, baton_rules *rules);
baton_error baton_get_objects(baton_room room, baton_names *objects); /* static ones too */

/* A pose to draw: x, y, z, and the rotation's x, y, z, w. This struct never changes. */
typedef struct baton_shown { float pos[3], rot[4]; } baton_shown;

/* Gives the poses of all objects for this frame. An object's is (*poses)[id], and one whose id is
 * free is all zeros. An id is used again once the update that reported its despawn is over.
 * Before READY there are none. Calling this again overwrites the array, or moves it if the room has grown. */
baton_error baton_poses(baton_room room, const baton_shown **poses, size_t *count);

/* Gives the name of the object that has an id. */
baton_error baton_get_name(baton_room room, int32_t id, const char **object);

typedef struct baton_object {
    size_t struct_size;
    int32_t id;
    int32_t seat;       /* in its parent, or -1 */
    const char *owner;  /* "" for a static object */
    const char *parent; /* what it is attached to */
    const char *ground; /* what a character stands on, with the built-in engine */
    baton_pose shown;   /* what to draw: smooth, and slightly in the past if it is another's */
    double shown_time;  /* the moment that shown depicts */
    baton_motion motion; /* for game logic: exact on the owner, and predicted elsewhere */
    double throttle, steer, brake; /* what a vehicle's driver last set */
    baton_vec3 walk;               /* what a character's owner last set, */
    double turn;                   /* with crouch below */
    const char *data;              /* the game's own bytes, and a zero after them */
    size_t data_size;
    uint16_t state; /* the game's own 16 bits */
    bool mine, held, asleep, is_static, grounded, crouch;
    bool simulated;   /* this peer's engine moves it: it is this peer's, or about to meet one that is */
    bool in_interest; /* its state is kept up to date here */
} baton_object;

baton_error baton_get_object(baton_room room, const char *object, baton_object *out);

/* Gives the pose to draw at a time within a frame of frame_time, and the moment that it depicts.
 * shown_time may be NULL. */
baton_error baton_shown_at(baton_room room, const char *object, double time, baton_pose *shown, double *shown_time);

/* An object as it was described. At most one of its shapes is set. With none, it is a point or
 * has a shape that only the JSON gives, such as a height field or several parts. */
typedef struct baton_body {
    size_t struct_size;
    const char *name;
    const char *json; /* all of it, as a scene file spells it */
    baton_vec3 box;   /* full edge lengths */
    double sphere;    /* the radius */
    double capsule_radius, capsule_length; /* along y. The length is between the centres of the caps. */
    const baton_vec3 *points;              /* of a convex hull, or with triangles the corners of a mesh */
    size_t point_count;
    const int32_t *triangles; /* three indices each, anticlockwise as seen from outside */
    size_t triangle_count;
    baton_motion motion; /* as it starts */
    double mass, friction, restitution, linear_damping, angular_damping;
    bool is_static, kinematic, sensor, asleep, no_gravity, vehicle, character;
} baton_body;

baton_error baton_get_body(baton_room room, const char *object, baton_body *body);

/* One of a vehicle's wheels, for drawing. */
typedef struct baton_wheel {
    size_t struct_size;
    baton_pose pose; /* in the vehicle's frame. The axle is the x axis. */
    double radius;
    double slip; /* m/s at which it slides to its left */
    bool grounded;
} baton_wheel;

/* Wheels 0 to 3 are front left, front right, rear left and rear right. It needs the built-in engine. */
baton_error baton_get_wheel(baton_room room, const char *vehicle, int32_t index, baton_wheel *wheel);

/* ---- Objects. Calls take effect at once, on this peer. ---- */

/* Adds an object, described as in a scene file: {"sphere":0.5,"mass":2}. A name and a motion, unless
 * NULL, replace the description's. With no name at all it gets the peer's and a number. id may be NULL. */
baton_error baton_spawn(baton_room room, const char *body, const char *name, const baton_motion *motion, int32_t *id);

/* Removes an object for good. Any peer may, unless it is locked to another. */
baton_error baton_despawn(baton_room room, const char *object);

/* These four need an object that this peer owns. */
baton_error baton_set(baton_room room, const char *object, const baton_motion *motion);      /* shown as a glide */
baton_error baton_teleport(baton_room room, const char *object, const baton_motion *motion); /* shown as a jump */
/* Sets the game's own part of its state: 16 bits, and up to 256 bytes. */
baton_error baton_set_data(baton_room room, const char *object, uint16_t state, const void *data, size_t size);
/* Puts what the game moves itself, such as a thing in a hand, where the game has it. Call it
 * after baton_update, in every frame that it moves. Velocity follows from the poses. */
baton_error baton_move(baton_room room, const char *object, const baton_pose *pose);

/* Holds any object, or lets it go. Holding is only ownership: physics goes on. */
baton_error baton_grab(baton_room room, const char *object);
baton_error baton_release(baton_room room, const char *object);

/* Takes or leaves the driving seat. The loser of a race gets REVOKED about a round trip later. */
baton_error baton_enter(baton_room room, const char *vehicle);
baton_error baton_exit(baton_room room, const char *vehicle);

/* Throttle and steer (positive left) are -1 to 1, and brake 0 to 1. They hold until the next call. */
baton_error baton_drive(baton_room room, const char *vehicle, double throttle, double steer, double brake);

/* Sets a character's wanted velocity over its ground, and its turn to the left in rad/s, until the next call. */
baton_error baton_walk(baton_room room, const char *character, baton_vec3 vel, double turn, bool crouch);
baton_error baton_jump(baton_room room, const char *character, double speed); /* in the air it does nothing */

/* Strikes an object at its centre of mass, and takes it as a touch would. All peers' blows add. */
baton_error baton_impulse(baton_room room, const char *object, baton_vec3 impulse);
/* The same at a point in the world, or with an angular impulse. Either may be NULL. */
baton_error baton_push(baton_room room, const char *object, baton_vec3 impulse, const baton_vec3 *at, const baton_vec3 *twist);
/* Sets this peer's steady force until the next call, which ends it if all is zero. at is in the
 * object's frame. It and torque may be NULL. */
baton_error baton_force(baton_room room, const char *object, baton_vec3 force, const baton_vec3 *at, const baton_vec3 *torque);
/* Pushes things away from a point. The impulse falls to nothing at the radius. */
baton_error baton_blast(baton_room room, baton_vec3 pos, double radius, double impulse);

/* Carries an object of this peer's at a pose in the frame of any other. Each keeps its owner. */
baton_error baton_attach(baton_room room, const char *object, const char *to, const baton_pose *at);
/* Attaches it to one of a vehicle's seats, counted from 0. The loser of a race gets REVOKED. */
baton_error baton_sit(baton_room room, const char *object, const char *vehicle, int32_t seat);
baton_error baton_detach(baton_room room, const char *object); /* it keeps its speed */

/* Makes or replaces the object's joint of this ID, described as in a scene file:
 * {"type":"ball","to":"trailer"}. NULL removes it. Those of its body have the IDs "0", "1" and so on. */
baton_error baton_joint(baton_room room, const char *object, const char *id, const char *joint);
/* Gives its present joints, as a JSON object by ID. */
baton_error baton_get_joints(baton_room room, const char *object, const char **json);

/* ---- Shots. They find objects where this peer draws them, with any engine. ---- */

/* A convex shape, as in baton_body, and the objects to pass over. With no shape, a cast is a ray. */
typedef struct baton_probe {
    size_t struct_size;
    baton_vec3 box;
    double sphere;
    double capsule_radius, capsule_length;
    const baton_vec3 *points;
    size_t point_count;
    baton_quat rot;
    baton_names ignore;
} baton_probe;

typedef struct baton_hit {
    size_t struct_size;
    const char *object; /* NULL for a miss */
    baton_vec3 pos, normal;
    double share; /* how much of its way the cast had gone, 0 to 1 */
    double time;  /* the moment that the object is shown at, for its owner's baton_was_at */
} baton_hit;

/* Finds the first solid object on a line. The probe may be NULL. */
baton_error baton_cast(baton_room room, baton_vec3 from, baton_vec3 to, const baton_probe *probe, baton_hit *hit);
baton_error baton_overlap(baton_room room, baton_vec3 pos, const baton_probe *probe, baton_names *objects);

/* Checks another peer's hit on an object that this one holds or keeps: was any part of it
 * within so many metres of a point, at a time in the last 2 s? */
baton_error baton_was_at(baton_room room, const char *object, baton_vec3 pos, double time, double within, bool *was);

/* ---- Values: JSON by key. Any peer may change any. player is a peer's name, or NULL for the room's. ---- */

/* Of two peers' puts at once, the later stands. A json or a text that is NULL deletes the value. */
baton_error baton_put(baton_room room, const char *player, const char *key, const char *json);
baton_error baton_put_text(baton_room room, const char *player, const char *key, const char *text);
baton_error baton_put_number(baton_room room, const char *player, const char *key, double number);

/* Adds to a number, which starts at zero. Every peer's additions count. */
baton_error baton_add(baton_room room, const char *player, const char *key, double amount);

/* A value that is missing gives NULL, or the number 0. One of another kind is BATON_ERROR_UNSUITABLE. */
baton_error baton_get(baton_room room, const char *player, const char *key, const char **json);
baton_error baton_get_text(baton_room room, const char *player, const char *key, const char **text);
baton_error baton_get_number(baton_room room, const char *player, const char *key, double *number);
baton_error baton_get_keys(baton_room room, const char *player, baton_names *keys); /* sorted */

/* ---- Other peers. Where a size is 0, the data may be NULL. ---- */

/* Sends up to 60 KiB to one peer, or with NULL to all the others: once each, in order. */
baton_error baton_send(baton_room room, const char *to, const void *data, size_t size);

/* Asks a peer, who gets ASKED. Exactly one ANSWERED follows, with this question's number.
 * The timeout is at most 60 s. */
baton_error baton_ask(baton_room room, const char *to, const void *data, size_t size, double timeout, uint64_t *question);
baton_error baton_answer(baton_room room, uint64_t question, const void *data, size_t size);

/* Asks to remove an object from the room as this peer's, as for loot. One asker wins, and
 * every peer gets TAKEN. Without a winner, this peer gets REFUSED. */
baton_error baton_take(baton_room room, const char *object);

/* Gathers the room from its owners. SAVED follows. */
baton_error baton_save(baton_room room);

/* Votes to put a peer out of the room, which takes most hosts within ten seconds. */
baton_error baton_remove(baton_room room, const char *peer);

/* Centres this peer's area of interest: the nine cells round a point. Until then, all is of interest. */
baton_error baton_focus(baton_room room, baton_vec3 pos);

/* Says that this peer is about to be slow or paused, so that it hands over its loose objects. */
baton_error baton_set_away(baton_room room, bool away);

/* ---- Measuring ---- */

typedef struct baton_stats {
    size_t struct_size;
    uint64_t tick;
    double tick_time; /* what a tick takes */
    double load;      /* the share of real time that ticks take */
    int32_t owned;    /* objects simulated here */
    bool hub;         /* this peer forwards for others, in a large room */
} baton_stats;

typedef struct baton_link_stats {
    size_t struct_size;
    const char *path; /* "direct", "turn", "relay" or "none" */
    const char *via;  /* the peer that relays */
    double rtt, jitter, loss;
    double rate;                           /* the kbit/s that may be sent at present */
    uint64_t bytes_sent, bytes_received;   /* on the wire, headers and all */
    uint64_t packets_lost, packets_missed; /* this peer's, and that one's */
    uint64_t late_packets;                 /* snapshots that came after their time to be shown */
    double delay;                          /* how far behind the room clock its objects are shown */
    double extrapolated;                   /* the share of frames shown past its newest snapshot */
    double correction, max_correction;     /* the mean and the largest revision of a shown path */
    bool linked;                           /* in a large room, most peers are reached through a hub instead */
    bool is_near;                          /* it streams at the full rate */
    bool hub;                              /* it is linked, and forwards for others */
} baton_link_stats;

baton_error baton_get_stats(baton_room room, baton_stats *stats);
baton_error baton_get_link_stats(baton_room room, const char *peer, baton_link_stats *stats);

/* ---- Your own physics ---- */

/* Two bodies that touched. This struct never changes. */
typedef struct baton_pair { int32_t a, b; } baton_pair;

/*
 * The room adds every object to the engine. Before each step it overwrites those that other peers
 * own, and afterwards it reads back its own. The engine need not be deterministic.
 *
 * A body is a small number from zero up, which is used again after remove. It is not the object's id.
 * The callbacks get user. They may read the room, such as a vehicle's controls, but not change it.
 */
struct baton_engine {
    size_t struct_size;
    void *user;

    /* Returns NULL, or why it cannot make the body. That text is copied at once. */
    const char *(*add)(void *user, int32_t body, const baton_body *description);
    void (*remove)(void *user, int32_t body);
    /* These two are never called for a static body. */
    void (*set_state)(void *user, int32_t body, const baton_motion *motion, bool asleep);
    void (*get_state)(void *user, int32_t body, baton_motion *motion, bool *asleep);
    void (*step)(void *user, double dt);
    /* Writes up to capacity of the pairs that touched in the last step, and returns how many there
     * are. If that is more, it is called again with room for all. Ownership spreads along them. */
    size_t (*contacts)(void *user, baton_pair *pairs, size_t capacity);

    /* The rest may be NULL. */

    /* Describes a pair from contacts, in either order: where they touch, the unit normal from a to b,
     * and the impulse that it returns. Players who push each other then keep their momentum. */
    double (*contact)(void *user, int32_t a, int32_t b, baton_vec3 *pos, baton_vec3 *normal);
    /* Writes the bodies that have moved or fallen asleep since the last call, each once, and returns
     * how many. There is room for all. Those at rest then cost nothing. */
    size_t (*moved)(void *user, int32_t *bodies, size_t capacity);
    /* Finds the first static surface that would stop a body on a line, and returns whether there is
     * one. Guesses of where others' objects are then stay out of the scenery. */
    bool (*cast_static)(void *user, int32_t body, const baton_vec3 *from, const baton_vec3 *to,
                        baton_vec3 *pos, baton_vec3 *normal);
};

/* ---- Testing on a bad network ---- */

/* Replaces the bad link round this peer, on a real network or a simulated one. */
baton_error baton_set_link(baton_room room, const baton_link *link);

/* A whole room in virtual time, with no sockets. The same seed and the same calls give the same run.
 * It and all its rooms belong to one thread at a time. */
typedef struct baton_network { uint32_t handle; } baton_network;

baton_error baton_simulate(uint64_t seed, baton_network *network);
baton_error baton_network_close(baton_network network); /* close its rooms too, before or after */

/* As baton_join. The options for the signal server and ICE play no part. */
baton_error baton_network_join(baton_network network, const baton_options *options, baton_room *room);

/* Lets time pass, such as a frame's. Update each room afterwards. */
baton_error baton_network_advance(baton_network network, double seconds);

/* Sets one direction between two peers, or with both NULL every link that has no setting of its own. */
baton_error baton_network_set_link(baton_network network, const char *from, const char *to, const baton_link *link);
baton_error baton_network_cut(baton_network network, const char *a, const char *b);
baton_error baton_network_heal(baton_network network);                    /* mends every cut */
baton_error baton_network_crash(baton_network network, const char *peer); /* stops it with no goodbye */

#ifdef __cplusplus
}
#endif

#endif
