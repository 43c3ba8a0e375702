#include "_cgo_export.h"

char *thread_message(void) {
    static _Thread_local char message[message_size];
    return message;
}

/* Go dies if it finds a small integer as a pointer. A user may be one, and so is an empty array's
 * address in some languages. The functions that take those start here, and keep them from Go. */

#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT
#endif

EXPORT baton_error baton_list_rooms(const char *url, const char *token, const baton_property *properties, size_t count,
                                    double timeout, baton_room_found found, void *user) {
    return baton_go_list_rooms(url, token, count ? properties : NULL, count, timeout, found, (uintptr_t)user);
}

EXPORT baton_error baton_set_properties(baton_room room, const baton_property *properties, size_t count) {
    return baton_go_set_properties(room, count ? properties : NULL, count);
}

EXPORT baton_error baton_set_data(baton_room room, const char *object, uint16_t state, const void *data, size_t size) {
    return baton_go_set_data(room, object, state, size ? data : NULL, size);
}

EXPORT baton_error baton_send(baton_room room, const char *to, const void *data, size_t size) {
    return baton_go_send(room, to, size ? data : NULL, size);
}

EXPORT baton_error baton_ask(baton_room room, const char *to, const void *data, size_t size, double timeout, uint64_t *question) {
    return baton_go_ask(room, to, size ? data : NULL, size, timeout, question);
}

EXPORT baton_error baton_answer(baton_room room, uint64_t question, const void *data, size_t size) {
    return baton_go_answer(room, question, size ? data : NULL, size);
}
