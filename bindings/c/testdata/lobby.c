/* Finding a game on a real signal server, whose game URL is the argument. */
#define _POSIX_C_SOURCE 200809L
#include <time.h>

#include "check.h"

/* As expect, in real time. */
static baton_event await(baton_room room, baton_event_kind kind) {
    baton_event event = {.struct_size = sizeof event};
    for (time_t start = time(NULL); time(NULL) - start < 60; nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL)) {
        while (baton_poll(room, &event) == BATON_OK)
            if (event.kind == kind) return event;
        if (room.handle != a.handle) baton_update(a);
        OK(baton_update(room));
    }
    CHECK(!"the event came in time");
    return event;
}

static void count_races(void *user, const baton_room_info *info) {
    CHECK(info->peers == 1 && info->size == 4 && info->property_count == 1 && !strcmp(info->properties[0].value, "race"));
    ++*(int *)user;
}

static void refused(const char *url, const char *code, baton_error why) {
    baton_room room;
    OK(baton_join(url, &SIZED(baton_options, .name = "late", .code = code), &room));
    baton_event e = await(room, BATON_EVENT_CLOSED);
    CHECK(e.error == why && *e.message && baton_update(room) == why);
    OK(baton_close(room));
}

int main(int argc, char **argv) {
    CHECK(argc == 2);
    const char *url = argv[1];
    baton_property race = {"mode", "race"}, tag = {"mode", "tag"};
    char code[16];
    OK(baton_join(url, &SIZED(baton_options, .name = "a", .scene = YARD, .create = 4, .listed = true, .properties = &race, .property_count = 1), &a));
    snprintf(code, sizeof code, "%s", await(a, BATON_EVENT_READY).room->name);

    int found = 0;
    OK(baton_list_rooms(url, NULL, &tag, 1, 60, count_races, &found));
    CHECK(found == 0);
    OK(baton_list_rooms(url, NULL, &race, 1, 60, count_races, &found));
    CHECK(found == 1);

    OK(baton_join(url, &SIZED(baton_options, .name = "b", .match = 4, .properties = &race, .property_count = 1), &b));
    SAME(await(b, BATON_EVENT_READY).room->name, code);
    CHECK(object(b, "floor").is_static);

    OK(baton_set_properties(a, &tag, 1));
    SAME(await(b, BATON_EVENT_ROOM).room->properties[0].value, "tag");
    OK(baton_set_listed(a, false));
    CHECK(!await(b, BATON_EVENT_ROOM).room->listed);
    OK(baton_set_closed(a, true));
    CHECK(await(b, BATON_EVENT_ROOM).room->closed);
    baton_room_info info = {.struct_size = sizeof info};
    OK(baton_get_room_info(b, &info));
    CHECK(info.closed && info.size == 4 && !strcmp(info.name, code));
    OK(baton_close(b));

    refused(url, code, BATON_ERROR_ROOM_CLOSED);
    refused(url, strcmp(code, "CCCCCC") ? "CCCCCC" : "FFFFFF", BATON_ERROR_NO_ROOM);

    OK(baton_join(url, &SIZED(baton_options, .name = "impatient", .create = 2), &b));
    OK(baton_close(b));
    OK(baton_close(a));
    return 0;
}
