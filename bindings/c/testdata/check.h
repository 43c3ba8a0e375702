/* What the C tests share: checks, and two peers on a simulated network. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "baton.h"

#define CHECK(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: %s (last error: %s)\n", __FILE__, __LINE__, #condition, baton_error_message()), exit(1)))
#define OK(call) CHECK((call) == BATON_OK)
#define FAILS(call, code, words) CHECK((call) == BATON_ERROR_##code && strstr(baton_error_message(), words))
#define SAME(a, b) CHECK(strcmp(a, b) == 0)
#define NEAR(a, b, within) CHECK(fabs((a) - (b)) <= (within))
#define SIZED(type, ...) ((type){.struct_size = sizeof(type), __VA_ARGS__})
#define VEC(x, y, z) ((baton_vec3){x, y, z})

/* Scenes are written with ' for ". Up to four results are valid at once. */
static inline const char *json(const char *text) {
    static char buffers[4][2048];
    static unsigned next;
    char *to = strcpy(buffers[next++ % 4], text);
    for (char *c = to; (c = strchr(c, '\'')); c++) *c = '"';
    return to;
}

#define YARD \
    json("{'values': {'round': 1}, 'bodies': [" \
         "{'name': 'floor', 'box': [400, 1, 400], 'pos': [0, -0.5, 0], 'mass': 0}," \
         "{'name': 'car', 'box': [1.8, 0.6, 4], 'pos': [0, 1, 0], 'mass': 1200, 'vehicle': {'seats': [[0, 1, 0]]}}," \
         "{'name': 'crate', 'box': [1, 1, 1], 'pos': [10, 0.5, 0], 'mass': 10}]}")

static baton_network net;
static baton_room a, b;

static inline void frame(void) {
    OK(baton_network_advance(net, 1.0 / 60));
    baton_update(a);
    baton_update(b);
}

static inline void play(double seconds) {
    for (int i = 0; i < seconds * 60; i++) frame();
}

/* Plays until a room has an event of a kind, and returns it. */
static inline baton_event expect(baton_room room, baton_event_kind kind) {
    baton_event event = {.struct_size = sizeof event};
    for (int i = 0; i < 30 * 60; i++, frame())
        while (baton_poll(room, &event) == BATON_OK)
            if (event.kind == kind) return event;
    fprintf(stderr, "no event \"%s\" came in 30 s\n", baton_event_name(kind));
    exit(1);
}

static inline baton_object object(baton_room room, const char *name) {
    baton_object o = {.struct_size = sizeof o};
    OK(baton_get_object(room, name, &o));
    return o;
}

/* Makes the peers "a" and "b", with a link of 20 ms each way. */
static inline void start_with(baton_options first, baton_options second) {
    first.name = "a", second.name = "b";
    OK(baton_simulate(1, &net));
    OK(baton_network_set_link(net, NULL, NULL, &SIZED(baton_link, .delay = 0.02)));
    OK(baton_network_join(net, &first, &a));
    expect(a, BATON_EVENT_READY);
    OK(baton_network_join(net, &second, &b));
    expect(b, BATON_EVENT_READY);
    play(2);
}

static inline void start(void) { start_with(SIZED(baton_options, .scene = YARD), SIZED(baton_options, .name = NULL)); }

static inline void stop(void) {
    OK(baton_close(a));
    OK(baton_close(b));
    OK(baton_network_close(net));
}

/* Runs a test on peers that it starts itself. */
#define RUN(test) (puts(#test), test(), stop())
