/* Every verb reaches the other peer with its arguments in their places. */
#include "check.h"

#define PERSON json("{'capsule': {'radius': 0.3, 'length': 1.2}, 'mass': 80, 'character': {}, 'pos': [-5, 0.9, 0]}")

static void reading(void) {
    start();
    baton_status status = {.struct_size = sizeof status};
    OK(baton_get_status(b, &status));
    SAME(status.name, "b");
    CHECK(status.ready && status.tick_rate == 60 && status.cell_size == 256 && status.time > 2);
    NEAR(status.clock, status.time, 0.02);
    NEAR(status.frame_time, status.time, 0.02);
    CHECK(status.next_tick >= 0 && status.next_tick < 0.02);

    baton_names names;
    OK(baton_get_peers(b, &names));
    CHECK(names.count == 2 && !strcmp(names.items[0], "a") && !strcmp(names.items[1], "b"));
    OK(baton_get_hosts(b, &names));
    CHECK(names.count > 0);

    const baton_shown *poses;
    size_t count;
    OK(baton_get_objects(b, &names));
    OK(baton_poses(b, &poses, &count));
    CHECK(count == 3 && names.count == 3);
    for (size_t i = 0; i < names.count; i++) {
        baton_object o = object(b, names.items[i]);
        const char *name;
        OK(baton_get_name(b, o.id, &name));
        SAME(name, names.items[i]);
        NEAR(poses[o.id].pos[0], o.shown.pos.x, 1e-5);
        NEAR(poses[o.id].pos[1], o.shown.pos.y, 1e-5);
        NEAR(poses[o.id].rot[3], 1, 1e-3);
    }
    CHECK(object(b, "floor").is_static && !*object(b, "floor").owner && object(b, "crate").in_interest);

    baton_body body = {.struct_size = sizeof body};
    OK(baton_get_body(b, "car", &body));
    CHECK(body.vehicle && !body.is_static && body.box.z == 4 && body.mass == 1200 && strstr(body.json, "seats"));
    OK(baton_spawn(a, json("{'mesh': {'vertices': [[0,5,0], [0,5,1], [1,5,0]], 'triangles': [[0,1,2]]}, 'mass': 0}"), "roof", NULL, NULL));
    OK(baton_get_body(a, "roof", &body));
    CHECK(body.point_count == 3 && body.points[1].z == 1 && body.triangle_count == 1 && body.triangles[2] == 2);

    baton_stats stats = {.struct_size = sizeof stats};
    baton_link_stats link = {.struct_size = sizeof link};
    OK(baton_get_stats(b, &stats));
    OK(baton_get_link_stats(b, "a", &link));
    CHECK(stats.tick > 120 && link.linked && link.bytes_sent > 0 && link.rtt > 0.03 && link.rtt < 0.1);
    SAME(link.path, "direct");
    OK(baton_set_link(b, &SIZED(baton_link, .delay = 0.1)));
    play(10);
    OK(baton_get_link_stats(b, "a", &link));
    CHECK(link.rtt > 0.2);
}

static void driving(void) {
    start();
    OK(baton_enter(b, "car"));
    OK(baton_drive(b, "car", 1, 0.25, 0));
    baton_event e = expect(a, BATON_EVENT_OWNER);
    CHECK(!strcmp(e.object, "car") && !strcmp(e.peer, "b") && e.held && e.id == object(a, "car").id);
    FAILS(baton_enter(a, "car"), TAKEN, "car");
    play(2);
    baton_object car = object(a, "car");
    CHECK(car.shown.pos.z > 3 && car.shown.pos.x > 0.1 && car.motion.pos.z > car.shown.pos.z && !car.mine);
    NEAR(car.steer, 0.25, 0.02);
    CHECK(car.throttle == 1 && car.brake == 0);

    baton_status status = {.struct_size = sizeof status};
    baton_pose earlier;
    double depicted;
    OK(baton_get_status(a, &status));
    OK(baton_shown_at(a, "car", status.frame_time - 0.01, &earlier, &depicted));
    CHECK(earlier.pos.z < car.shown.pos.z && depicted < car.shown_time);

    baton_wheel wheel = {.struct_size = sizeof wheel};
    OK(baton_get_wheel(b, "car", 1, &wheel));
    CHECK(wheel.grounded && wheel.radius > 0 && wheel.pose.pos.x < 0 && wheel.pose.pos.z > 0);
    OK(baton_exit(b, "car"));
    CHECK(!object(b, "car").held);
}

static void objects(void) {
    start();
    int32_t id;
    OK(baton_spawn(a, json("{'sphere': 0.5, 'mass': 2, 'no_gravity': true}"), "\"bäll\"", &(baton_motion){.pos = {1, 20, 3}}, &id));
    const char *ball = "\"bäll\"";
    CHECK(object(a, ball).id == id);
    SAME(expect(b, BATON_EVENT_SPAWNED).object, ball);
    OK(baton_grab(a, ball));
    OK(baton_set_data(a, ball, 7, "x\0y", 3));
    OK(baton_set(a, ball, &(baton_motion){.pos = {1, 21, 3}, .vel = {1, 0, 0}, .spin = {0, 2, 0}}));
    play(1);
    baton_object seen = object(b, ball);
    CHECK(seen.state == 7 && seen.data_size == 3 && !memcmp(seen.data, "x\0y", 4));
    NEAR(seen.motion.pos.x, 2, 0.1);
    NEAR(seen.motion.spin.y, 2, 0.2);
    OK(baton_teleport(a, ball, &(baton_motion){.pos = {50, 20, 0}}));
    for (int i = 1; i <= 60; i++, frame()) OK(baton_move(a, ball, &(baton_pose){.pos = {50, 20, i / 30.0}}));
    NEAR(object(b, ball).motion.vel.z, 2, 0.1);
    NEAR(object(b, ball).shown.pos.x, 50, 0.01);
    OK(baton_release(a, ball));

    id = object(b, ball).id;
    OK(baton_despawn(a, ball));
    CHECK(expect(b, BATON_EVENT_DESPAWNED).id == id);
    frame();
    const char *name;
    FAILS(baton_get_name(b, id, &name), UNKNOWN, "id");

    OK(baton_spawn(a, json("{'point': true}"), "brief", NULL, &id));
    OK(baton_despawn(a, "brief"));
    frame();
    CHECK(expect(a, BATON_EVENT_SPAWNED).id == id && expect(a, BATON_EVENT_DESPAWNED).id == id);

    for (int i = 0; i < 500; i++) { /* the poses grow with the room */
        const baton_shown *poses;
        size_t count;
        OK(baton_spawn(a, json("{'point': true}"), NULL, &(baton_motion){.pos = {i, 0, 0}}, &id));
        OK(baton_poses(a, &poses, &count));
        CHECK((size_t)id < count && poses[id].pos[0] == i);
    }
}

static void forces(void) {
    start();
    const char *ball = json("{'sphere': 1, 'mass': 2, 'no_gravity': true, 'angular_damping': 0}");
    const char *names[] = {"struck", "twisted", "pulled", "blasted"};
    for (int i = 0; i < 4; i++) OK(baton_spawn(a, ball, names[i], &(baton_motion){.pos = {20.0 * i, 50, 0}}, NULL));
    OK(baton_impulse(a, "struck", VEC(0, 0, 4)));
    OK(baton_push(a, "twisted", VEC(0, 0, 2), &VEC(21, 50, 0), &VEC(0.8, 0, 0)));
    OK(baton_force(a, "pulled", VEC(0, 6, 0), NULL, &VEC(0, 0, 0.8)));
    OK(baton_blast(a, VEC(58, 50, 0), 5, 10));
    play(1);
    NEAR(object(b, "struck").motion.vel.z, 2, 0.1);
    NEAR(object(b, "twisted").motion.spin.x, 1, 0.1);
    NEAR(object(b, "twisted").motion.spin.y, -2.5, 0.2);
    NEAR(object(b, "pulled").motion.vel.y, 3, 0.3);
    NEAR(object(b, "pulled").motion.spin.z, 1, 0.2);
    CHECK(object(b, "blasted").motion.vel.x > 1);
}

static void people(void) {
    start();
    OK(baton_spawn(b, PERSON, "ann", NULL, NULL));
    OK(baton_grab(b, "ann"));
    OK(baton_walk(b, "ann", VEC(0, 0, 2), 0.5, true));
    play(1);
    baton_object ann = object(b, "ann");
    CHECK(ann.grounded && !strcmp(ann.ground, "floor") && ann.crouch && ann.shown.pos.z > 1);
    NEAR(ann.walk.z, 2, 0.02);
    NEAR(ann.turn, 0.5, 0.02);
    OK(baton_jump(b, "ann", 5));
    play(0.2);
    CHECK(!object(b, "ann").grounded);

    OK(baton_sit(b, "ann", "car", 0));
    SAME(expect(a, BATON_EVENT_ATTACHED).parent, "car");
    CHECK(object(a, "ann").seat == 0);
    OK(baton_detach(b, "ann"));
    SAME(expect(a, BATON_EVENT_DETACHED).object, "ann");
    OK(baton_attach(b, "ann", "crate", &(baton_pose){.pos = {0, 3, 0}}));
    play(2);
    SAME(object(a, "ann").parent, "crate");
    NEAR(object(a, "ann").shown.pos.y, 3.5, 0.05);

    const char *joints;
    OK(baton_joint(a, "car", "rope", json("{'type': 'distance', 'to': 'crate', 'limits': [0, 20]}")));
    play(1);
    OK(baton_get_joints(b, "car", &joints));
    CHECK(strstr(joints, "\"rope\":{") && strstr(joints, "\"distance\""));
    OK(baton_joint(a, "car", "rope", NULL));
    SAME(expect(b, BATON_EVENT_JOINT_REMOVED).key, "rope");

    OK(baton_watch_contacts(a, true));
    OK(baton_spawn(a, json("{'sphere': 0.5, 'mass': 1, 'pos': [30, 2, 0]}"), "ball", NULL, NULL));
    const baton_contact *c = expect(a, BATON_EVENT_CONTACT).contact;
    CHECK(c->began && c->mine && !c->sensor && c->impulse > 1 && (!strcmp(c->a, "ball") || !strcmp(c->b, "ball")));
    NEAR(c->pos.x, 30, 0.01);
    NEAR(fabs(c->normal.y), 1, 0.01);
}

static void shots(void) {
    start();
    OK(baton_grab(a, "crate"));
    play(1);
    baton_hit hit = {.struct_size = sizeof hit};
    OK(baton_cast(b, VEC(20, 0.5, 0), VEC(0, 0.5, 0), NULL, &hit));
    SAME(hit.object, "crate");
    NEAR(hit.pos.x, 10.5, 0.01);
    NEAR(hit.normal.x, 1, 0.01);
    NEAR(hit.share, 9.5 / 20, 0.01);
    bool was;
    baton_status status = {.struct_size = sizeof status};
    OK(baton_get_status(a, &status));
    OK(baton_was_at(a, "crate", hit.pos, status.time - 0.1, 0.3, &was));
    CHECK(was);
    OK(baton_was_at(a, "crate", VEC(15, 0, 0), status.time - 0.1, 0.3, &was));
    CHECK(!was);

    const char *crate = "crate";
    OK(baton_cast(b, VEC(20, 0.5, 0), VEC(5, 0.5, 0), &SIZED(baton_probe, .ignore = {&crate, 1}), &hit));
    CHECK(hit.object == NULL);
    baton_vec3 corners[] = {{-1, 0, 0}, {0, 0.1, 0}, {0, 0, 0.1}, {0, 0, -0.1}};
    baton_probe probes[] = {
        SIZED(baton_probe, .box = {2, 0.2, 0.2}),
        SIZED(baton_probe, .capsule_radius = 0.2, .capsule_length = 1.6, .rot = {0, 0, 1, 1}),
        SIZED(baton_probe, .points = corners, .point_count = 4),
    };
    for (int i = 0; i < 3; i++) { /* each reaches 1 m ahead */
        OK(baton_cast(b, VEC(20, 0.5, 0), VEC(0, 0.5, 0), &probes[i], &hit));
        NEAR(hit.share, 8.5 / 20, 0.005);
    }
    baton_names found;
    OK(baton_overlap(b, VEC(10, 1.2, 0), &SIZED(baton_probe, .sphere = 0.5), &found));
    CHECK(found.count == 1 && !strcmp(found.items[0], "crate"));
}

static void values(void) {
    start();
    const char *text;
    double number;
    OK(baton_put_text(a, "a", "team", "\"röd\"\n"));
    baton_event e = expect(b, BATON_EVENT_VALUE);
    CHECK(!strcmp(e.key, "team") && !strcmp(e.player, "a") && !strcmp(e.peer, "a"));
    OK(baton_get_text(b, "a", "team", &text));
    SAME(text, "\"röd\"\n");
    FAILS(baton_get_number(b, "a", "team", &number), UNSUITABLE, "not a number");
    FAILS(baton_put(a, NULL, "flag", "{oops"), INVALID, "");

    OK(baton_put_number(a, NULL, "score", 0.5));
    OK(baton_put(a, NULL, "flag", json("{'at': [1, 2]}")));
    OK(baton_put(a, NULL, "round", NULL));
    OK(baton_put(a, NULL, "zero", json("'x\\u0000y'")));
    play(1);
    OK(baton_add(a, NULL, "score", 1));
    OK(baton_add(b, NULL, "score", 2));
    play(1);
    OK(baton_get_number(b, NULL, "score", &number));
    CHECK(number == 3.5);
    OK(baton_get(b, NULL, "flag", &text));
    SAME(text, json("{'at':[1,2]}"));
    OK(baton_get_text(b, NULL, "zero", &text));
    SAME(text, "x\xEF\xBF\xBDy");
    OK(baton_get(b, NULL, "round", &text));
    OK(baton_get_number(b, NULL, "round", &number));
    CHECK(text == NULL && number == 0);
    baton_names keys;
    OK(baton_get_keys(b, NULL, &keys));
    CHECK(keys.count == 3 && !strcmp(keys.items[0], "flag"));
}

static void talking(void) {
    start();
    OK(baton_send(a, NULL, "\0\xff", 2));
    baton_event e = expect(b, BATON_EVENT_MESSAGE);
    CHECK(!strcmp(e.peer, "a") && e.data_size == 2 && !memcmp(e.data, "\0\xff", 3) && !e.contact && !e.evidence && !e.room);

    uint64_t question;
    OK(baton_ask(a, "b", "trade?", 6, 5, &question));
    e = expect(b, BATON_EVENT_ASKED);
    SAME(e.data, "trade?");
    OK(baton_answer(b, e.question, "yes", 3));
    e = expect(a, BATON_EVENT_ANSWERED);
    CHECK(e.question == question && e.error == BATON_OK && !strcmp(e.data, "yes"));
    OK(baton_ask(a, "b", NULL, 0, 0.5, &question));
    e = expect(a, BATON_EVENT_ANSWERED);
    CHECK(e.error == BATON_ERROR_TIMEOUT && *e.message);

    OK(baton_take(b, "crate"));
    e = expect(a, BATON_EVENT_TAKEN);
    CHECK(!strcmp(e.object, "crate") && !strcmp(e.peer, "b"));
    OK(baton_save(a));
    e = expect(a, BATON_EVENT_SAVED);
    CHECK(strstr(e.data, "\"car\"") && !strstr(e.data, "\"crate\""));

    OK(baton_focus(b, VEC(5000, 0, 0)));
    OK(baton_set_away(b, true));
    play(10);
    CHECK(!object(b, "car").in_interest && object(a, "car").mine);

    baton_status status = {.struct_size = sizeof status};
    OK(baton_leave(b));
    OK(baton_get_status(b, &status));
    CHECK(!status.ready);
    CHECK(expect(b, BATON_EVENT_CLOSED).error == BATON_OK);
    FAILS(baton_update(b), CLOSED, "left");
    FAILS(baton_enter(b, "car"), CLOSED, "left");
    CHECK(object(b, "floor").is_static);
}

static void outages(void) {
    start();
    OK(baton_network_cut(net, "a", "b"));
    SAME(expect(a, BATON_EVENT_LEFT).peer, "b");
    OK(baton_network_heal(net));
    SAME(expect(a, BATON_EVENT_JOINED).peer, "b");
    OK(baton_network_crash(net, "b"));
    SAME(expect(a, BATON_EVENT_LEFT).peer, "b");
}

static const char *no_flying(void *user, const char *name, const baton_evidence *move) {
    ++*(int *)user;
    return !strcmp(name, "crate") && move->to.pos.y > 3 && move->to_time > move->from_time ? "flying" : move->rule;
}

static bool only_the_key(void *user, const char *name, const char *peer) {
    (void)user;
    return !strcmp(name, "key") && !strcmp(peer, "b");
}

static void refereeing(void) {
    int judged = 0;
    start_with(SIZED(baton_options, .scene = YARD, .tick_rate = 30, .cell_size = 100, .rules = &SIZED(baton_rules, .max_speed = 50, .reach = 900),
                     .user = &judged, .validator = no_flying, .grant = only_the_key),
               SIZED(baton_options, .smoothing = BATON_SMOOTHING_PREDICT));
    baton_rules rules = {.struct_size = sizeof rules};
    baton_status status = {.struct_size = sizeof status};
    OK(baton_get_rules(b, &rules));
    OK(baton_get_status(b, &status));
    CHECK(rules.max_speed == 50 && rules.reach == 900 && status.tick_rate == 30 && status.cell_size == 100);

    const char *guarded = json("{'point': true, 'policy': 'request'}");
    OK(baton_spawn(a, guarded, "key", NULL, NULL));
    OK(baton_spawn(a, guarded, "safe", NULL, NULL));
    OK(baton_grab(a, "key"));
    OK(baton_grab(a, "safe"));
    play(1);
    OK(baton_grab(b, "key"));
    OK(baton_grab(b, "safe"));
    baton_event e = expect(b, BATON_EVENT_REVOKED);
    CHECK(!strcmp(e.object, "safe") && e.error == BATON_ERROR_TAKEN);
    play(1);
    CHECK(object(b, "key").mine);

    OK(baton_grab(b, "crate"));
    OK(baton_impulse(b, "crate", VEC(0, 200, 0)));
    e = expect(a, BATON_EVENT_VIOLATION);
    CHECK(judged > 0 && !strcmp(e.peer, "b") && !strcmp(e.evidence->rule, "flying") && e.evidence->to.pos.y > 3);
    FAILS(baton_remove(a, "nobody"), UNKNOWN, "nobody");
}

int main(void) {
    RUN(reading);
    RUN(driving);
    RUN(objects);
    RUN(forces);
    RUN(people);
    RUN(shots);
    RUN(values);
    RUN(talking);
    RUN(outages);
    RUN(refereeing);
    return 0;
}
