/*
 * Joins a room as "c", drives its car until it is past z = 30, and leaves.
 *
 *     go build -buildmode=c-shared -o libbaton.so ./bindings/c
 *     cc -std=c99 -Ibindings/c bindings/c/example/drive.c -L. -Wl,-rpath,. -lbaton -o drive
 *     go run ./cmd/signal &
 *     ./drive ws://127.0.0.1:7400/yard
 *
 * With a URL that names this machine, its links to other peers stay on this machine too.
 */
#define _POSIX_C_SOURCE 199309L /* for nanosleep */

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "baton.h"

/* The room starts from this if nobody is there yet. */
static const char yard[] =
    "{\"bodies\": ["
    "{\"name\": \"floor\", \"box\": [400, 1, 400], \"pos\": [0, -0.5, 0], \"mass\": 0},"
    "{\"name\": \"car\", \"box\": [1.8, 0.6, 4], \"pos\": [0, 1, 0], \"mass\": 1200, \"vehicle\": {}}"
    "]}";

static void must(baton_error error) {
    if (error == BATON_OK) return;
    fprintf(stderr, "drive: %s\n", baton_error_message());
    exit(1);
}

static void handle(baton_room room, const baton_event *event) {
    switch (event->kind) {
    case BATON_EVENT_READY:
        must(baton_enter(room, "car"));
        must(baton_drive(room, "car", 1, 0, 0));
        break;
    case BATON_EVENT_JOINED:
    case BATON_EVENT_LEFT:
        printf("%s %s\n", event->peer, baton_event_name(event->kind));
        break;
    }
}

static void drive_on(baton_room room) {
    baton_object car = {.struct_size = sizeof car};
    if (baton_get_object(room, "car", &car) != BATON_OK || !car.mine || !car.held || car.shown.pos.z <= 30) return;
    printf("the car is at z = %.1f\n", car.shown.pos.z);
    must(baton_leave(room));
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fprintf(stderr, "usage: drive URL\n");
        return 2;
    }
    baton_options options = {.struct_size = sizeof options, .name = "c", .scene = yard};
    baton_room room;
    must(baton_join(argv[1], &options, &room));

    baton_error end;
    while ((end = baton_update(room)) == BATON_OK) {
        baton_event event = {.struct_size = sizeof event};
        while (baton_poll(room, &event) == BATON_OK) handle(room, &event);
        drive_on(room);
        nanosleep(&(struct timespec){.tv_nsec = 16000000}, NULL);
    }
    if (end != BATON_ERROR_CLOSED) must(end);
    must(baton_close(room));
    return 0;
}
