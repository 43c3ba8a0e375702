/* A wrong call is an error that names its cause, and the room goes on. */
#define _POSIX_C_SOURCE 200809L
#include <pthread.h>

#include "check.h"

static void numbers(void) {
    start();
    static char big[60 * 1024 + 1];
    OK(baton_enter(a, "car"));
    FAILS(baton_drive(a, "car", NAN, 0, 0), RANGE, "throttle");
    FAILS(baton_drive(b, "car", 1, 0, 0), NOT_OWNER, "car");
    FAILS(baton_enter(a, "crate"), UNSUITABLE, "vehicle");
    FAILS(baton_grab(a, "cart"), UNKNOWN, "cart");
    FAILS(baton_impulse(a, "crate", VEC(INFINITY, 0, 0)), RANGE, "");
    FAILS(baton_set(a, "car", &(baton_motion){.rot = {NAN, 0, 0, 1}}), RANGE, "rotation");
    FAILS(baton_spawn(a, json("{'spere': 1}"), NULL, NULL, NULL), INVALID, "sphere");
    FAILS(baton_spawn(a, json("{'sphere': 1}"), "car", NULL, NULL), NAME_TAKEN, "car");
    FAILS(baton_spawn(a, json("{'sphere': 1}"), NULL, &(baton_motion){.pos = {NAN, 0, 0}}, NULL), INVALID, "pos");
    FAILS(baton_send(a, NULL, big, sizeof big), RANGE, "size");
    FAILS(baton_send(a, NULL, big, (size_t)-1), RANGE, "size");
    FAILS(baton_send(a, NULL, NULL, 1), INVALID, "null");
    FAILS(baton_send(a, object(a, "floor").owner, "secret", 6), UNKNOWN, "no name");
    FAILS(baton_put_number(a, NULL, "x", NAN), RANGE, "number");
    FAILS(baton_get_wheel(a, "car", 4, &SIZED(baton_wheel, .slip = 0)), RANGE, "index");
    FAILS(baton_ask(a, "b", "", 0, NAN, &(uint64_t){0}), RANGE, "timeout");
    FAILS(baton_cast(a, VEC(NAN, 0, 0), VEC(0, 0, 0), NULL, &SIZED(baton_hit, .time = 0)), RANGE, "x");
    FAILS(baton_overlap(a, VEC(0, 0, 0), &SIZED(baton_probe, .sphere = -1), &(baton_names){0}), INVALID, "sphere");
    FAILS(baton_set_closed(a, true), UNSUITABLE, "simulated");

    /* A message that is too long for its buffer is cut between characters. */
    for (int i = 0; i < 3000; i += 2) memcpy(big + i, "é", 2);
    FAILS(baton_grab(a, big), UNKNOWN, "éé");
    const char *message = baton_error_message();
    CHECK(strlen(message) > 1000 && !strcmp(message + strlen(message) - 2, "é"));
    OK(baton_update(a));
}

static void options(void) {
    start();
    baton_room room = {0};
    const char *url = "ws://127.0.0.1:1/never-dialled";
#define REFUSED(code, words, ...) FAILS(baton_join(url, &SIZED(baton_options, .name = "c", __VA_ARGS__), &room), code, words)
    REFUSED(INVALID, "line 1", .scene = "{");
    REFUSED(INVALID, "missing.json", .scene_file = "missing.json");
    REFUSED(INVALID, "both", .scene = "{}", .scene_file = "x");
    REFUSED(INVALID, "get_state", .engine = &SIZED(baton_engine, .user = NULL));
    REFUSED(INVALID, "null", .property_count = 1);
    REFUSED(INVALID, "null", .ice_servers = &(baton_ice_server){0}, .ice_server_count = 1);
    REFUSED(INVALID, "struct_size", .rules = &(baton_rules){0});
    REFUSED(RANGE, "interfaces", .interfaces = 3);
    REFUSED(RANGE, "smoothing", .smoothing = 256);
    REFUSED(RANGE, "TickRate", .tick_rate = -1);
    REFUSED(RANGE, "loss", .link = &SIZED(baton_link, .loss = 2));
    FAILS(baton_join(url, &SIZED(baton_options, .name = NULL), &room), INVALID, "name");
    FAILS(baton_join("yard", &SIZED(baton_options, .name = "c"), &room), INVALID, "yard");
    CHECK(room.handle == 0);

    OK(baton_network_join(net, &SIZED(baton_options, .name = "c"), &room));
    size_t count = 1;
    OK(baton_poses(room, &(const baton_shown *){NULL}, &count));
    CHECK(count == 0);
    FAILS(baton_enter(room, "car"), NOT_READY, "ready");
    FAILS(baton_get_object(room, "car", &SIZED(baton_object, .id = 0)), NOT_READY, "ready");
    FAILS(baton_network_heal((baton_network){room.handle}), STALE_HANDLE, "another kind");
    OK(baton_close(room));
    FAILS(baton_close(room), STALE_HANDLE, "closed");
}

/* Programs built against an older header have smaller structs, and those of a newer one larger. */
static void other_versions(void) {
    start();
    CHECK(baton_version() == BATON_VERSION && baton_build() != NULL);
    baton_object old;
    memset(&old, 0x55, sizeof old);
    old.struct_size = offsetof(baton_object, owner);
    OK(baton_get_object(a, "car", &old));
    CHECK(old.seat == -1 && old.struct_size == offsetof(baton_object, owner) && *(char *)&old.owner == 0x55);

    baton_room room;
    baton_options options = SIZED(baton_options, .name = "old", .tick_rate = -1);
    options.struct_size = offsetof(baton_options, token);
    OK(baton_network_join(net, &options, &room));
    OK(baton_close(room));

    struct { baton_options options; double added; } newer;
    memset(&newer, 0, sizeof newer);
    newer.options.struct_size = sizeof newer, newer.options.name = "new";
    OK(baton_network_join(net, &newer.options, &room));
    OK(baton_close(room));
    newer.added = 1;
    FAILS(baton_network_join(net, &newer.options, &room), INVALID, "newer library");
    FAILS(baton_poll(a, &(baton_event){0}), INVALID, "struct_size");
}

static void *intrude(void *unused) {
    (void)unused;
    SAME(baton_error_message(), "");
    FAILS(baton_save(a), BUSY, "another thread");
    return NULL;
}

static void intrude_in_tick(void *times) {
    pthread_t thread;
    if (++*(int *)times > 1) return;
    FAILS(baton_grab(a, "cart"), UNKNOWN, "cart");
    CHECK(!pthread_create(&thread, NULL, intrude, NULL) && !pthread_join(thread, NULL));
    CHECK(strstr(baton_error_message(), "cart"));
}

static void *hammer(void *unused) {
    (void)unused;
    for (int i = 0; i < 5000; i++) {
        baton_error error = i % 2 ? baton_update(b) : baton_add(b, NULL, "n", 1);
        CHECK(error == BATON_OK || error == BATON_ERROR_BUSY);
    }
    return NULL;
}

static void threads(void) {
    static int times;
    start_with(SIZED(baton_options, .scene = YARD, .on_tick = intrude_in_tick, .user = &times), SIZED(baton_options, .name = NULL));
    CHECK(times > 0);
    pthread_t all[4];
    for (int i = 0; i < 4; i++) CHECK(!pthread_create(&all[i], NULL, hammer, NULL));
    for (int i = 0; i < 4; i++) CHECK(!pthread_join(all[i], NULL));
    OK(baton_update(b));
}

static void expect_one(void *user) { CHECK(user == (void *)1); }

/* These are no pointers, and Go checks the pointers on a stack as it grows. So this test runs first. */
static void small_integers(void) {
    void *one = (void *)1;
    start_with(SIZED(baton_options, .scene = YARD, .user = one, .on_tick = expect_one, .properties = one, .ice_servers = one), SIZED(baton_options, .name = NULL));
    OK(baton_overlap(a, VEC(0, 0, 0), &SIZED(baton_probe, .sphere = 1, .points = one, .ignore = {one, 0}), &(baton_names){0}));
    OK(baton_send(a, NULL, one, 0));
}

/* What a room lends lasts until its next update, and asking again takes no more. */
static void memory(void) {
    start();
    baton_names first, again;
    OK(baton_get_objects(a, &first));
    OK(baton_update(b));
    OK(baton_despawn(a, "crate"));
    OK(baton_spawn(a, json("{'point': true}"), "crate", NULL, NULL));
    OK(baton_get_peers(a, &again));
    const char *const *peers = again.items;
    OK(baton_get_peers(a, &again));
    CHECK(again.items == peers && first.count == 3 && !strcmp(first.items[2], "crate"));
}

int main(void) {
    RUN(small_integers);
    RUN(numbers);
    RUN(options);
    RUN(other_versions);
    RUN(threads);
    RUN(memory);
    return 0;
}
