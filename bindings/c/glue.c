#include "glue.h"

char *thread_message(void) {
    static _Thread_local char message[message_size];
    return message;
}
