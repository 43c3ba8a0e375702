/* A game's own physics, in which balls coast and are said to touch when they overlap. */
#include "check.h"

enum { most = 64 };

typedef struct world {
    baton_room *room;
    struct { bool used, fixed; double radius; baton_motion motion; } balls[most];
    int steps, details, moves, casts;
    baton_error in_step[3];
} world;

static const char *add(void *user, int32_t body, const baton_body *description) {
    world *w = user;
    if (description->sphere == 0) return "this game has only balls";
    CHECK(body < most && !w->balls[body].used);
    w->balls[body].used = true, w->balls[body].fixed = description->is_static;
    w->balls[body].radius = description->sphere, w->balls[body].motion = description->motion;
    return NULL;
}

static void remove_body(void *user, int32_t body) { ((world *)user)->balls[body].used = false; }

static void set_state(void *user, int32_t body, const baton_motion *motion, bool asleep) {
    (void)asleep;
    ((world *)user)->balls[body].motion = *motion;
}

static void get_state(void *user, int32_t body, baton_motion *motion, bool *asleep) {
    *motion = ((world *)user)->balls[body].motion, *asleep = false;
}

static void step(void *user, double dt) {
    world *w = user;
    for (int i = 0; i < most; i++) w->balls[i].motion.pos.x += w->balls[i].motion.vel.x * dt;
    w->steps++;
    w->in_step[0] = baton_get_object(*w->room, "red", &SIZED(baton_object, .id = 0));
    w->in_step[1] = baton_despawn(*w->room, "red");
    w->in_step[2] = baton_close(*w->room);
}

static size_t contacts(void *user, baton_pair *pairs, size_t capacity) {
    world *w = user;
    size_t count = 0;
    /* So many pairs of bodies that do not exist come first that the real ones need a second call. */
    for (; count < 1000; count++)
        if (count < capacity) pairs[count] = (baton_pair){-1 - (int32_t)count, 1000000};
    for (int i = 0; i < most; i++)
        for (int j = 0; j < i; j++) {
            double gap = fabs(w->balls[i].motion.pos.x - w->balls[j].motion.pos.x) - w->balls[i].radius - w->balls[j].radius;
            if (!w->balls[i].used || !w->balls[j].used || gap > 0) continue;
            if (count < capacity) pairs[count] = (baton_pair){i, j};
            count++;
        }
    return count;
}

static double contact(void *user, int32_t first, int32_t second, baton_vec3 *pos, baton_vec3 *normal) {
    world *w = user;
    w->details++;
    *pos = VEC(1, 2, 3), *normal = VEC(w->balls[first].motion.pos.x < w->balls[second].motion.pos.x ? 1 : -1, 0, 0);
    return 7;
}

static size_t moved(void *user, int32_t *bodies, size_t capacity) {
    world *w = user;
    size_t count = 0;
    w->moves++;
    for (int i = 0; i < most; i++)
        if (w->balls[i].used && w->balls[i].motion.vel.x != 0) CHECK(count < capacity), bodies[count++] = i;
    return count;
}

static bool cast_static(void *user, int32_t body, const baton_vec3 *from, const baton_vec3 *to, baton_vec3 *pos, baton_vec3 *normal) {
    (void)body, (void)from, (void)to, (void)pos, (void)normal;
    ((world *)user)->casts++;
    return false;
}

#define ENGINE(...) \
    SIZED(baton_engine, .add = add, .remove = remove_body, .set_state = set_state, .get_state = get_state, .step = step, .contacts = contacts, __VA_ARGS__)
#define BALLS json("{'gravity': [0, 0, 0], 'bodies': [{'name': 'red', 'sphere': 1, 'mass': 1}, {'name': 'blue', 'sphere': 1, 'mass': 1, 'pos': [5, 0, 0]}]}")

static world first, second;

static void own_physics(void) {
    first.room = &a, second.room = &b;
    start_with(SIZED(baton_options, .scene = BALLS, .engine = &ENGINE(.user = &first)),
               SIZED(baton_options, .engine = &ENGINE(.user = &second, .contact = contact, .moved = moved, .cast_static = cast_static)));
    OK(baton_grab(a, "blue"));
    OK(baton_release(a, "blue"));
    OK(baton_grab(b, "red"));
    OK(baton_set(b, "red", &(baton_motion){.vel = {2, 0, 0}}));
    OK(baton_watch_contacts(b, true));
    const baton_contact *c = expect(b, BATON_EVENT_CONTACT).contact;
    CHECK(c->began && c->impulse == 7 && c->pos.z == 3);
    play(0.5);
    SAME(object(a, "blue").owner, "b");
    NEAR(object(a, "red").motion.pos.x, 4, 0.1);
    NEAR(first.balls[0].motion.pos.x + first.balls[1].motion.pos.x, 9, 0.2);
    CHECK(first.steps > 200 && second.details > 0 && second.moves > 0);
    CHECK(first.in_step[0] == BATON_OK && first.in_step[1] == BATON_ERROR_BUSY && first.in_step[2] == BATON_ERROR_BUSY);

    FAILS(baton_spawn(a, json("{'box': [1, 1, 1], 'mass': 1}"), NULL, NULL, NULL), INVALID, "this game has only balls");
    FAILS(baton_get_wheel(a, "red", 0, &SIZED(baton_wheel, .slip = 0)), UNSUITABLE, "built-in");
    OK(baton_despawn(b, "blue"));
    OK(baton_spawn(a, json("{'sphere': 1, 'mass': 1, 'pos': [50, 0, 0], 'vel': [3, 0, 0]}"), NULL, NULL, NULL));
    play(1);
    OK(baton_network_cut(net, "a", "b"));
    play(0.5);
    CHECK(second.casts > 0);
    CHECK(second.balls[0].used + second.balls[1].used + second.balls[2].used == 2);
}

static void on_tick(void *user) {
    *(baton_error *)user = baton_update(a);
    OK(baton_add(a, NULL, "ticks", 1));
}

static void no_physics(void) {
    baton_error nested = BATON_OK;
    start_with(SIZED(baton_options, .scene = YARD, .no_physics = true, .on_tick = on_tick, .user = &nested), SIZED(baton_options, .no_physics = true));
    double ticks;
    OK(baton_get_number(b, NULL, "ticks", &ticks));
    CHECK(ticks > 100 && nested == BATON_ERROR_BUSY && object(b, "car").shown.pos.y == 1);
    OK(baton_leave(a));
    expect(a, BATON_EVENT_CLOSED);
}

int main(void) {
    RUN(own_physics);
    RUN(no_physics);
    return 0;
}
