/* A host whose handler needs the thread's own stack, as .NET's does, gets it even under a storm of signals. */
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "check.h"

static pthread_t game;
static char *stack;
static size_t stack_size;
static volatile sig_atomic_t handled, elsewhere, calm;

static void handle(int signal) {
    char *here = __builtin_frame_address(0);
    elsewhere |= here < stack || here >= stack + stack_size;
    handled += signal == SIGRTMIN;
}

/* It runs before any library starts. */
static void install(void) { sigaction(SIGRTMIN, &(struct sigaction){.sa_handler = handle, .sa_flags = SA_RESTART}, NULL); }
__attribute__((used, section(".preinit_array"))) static void (*first)(void) = install;

static void *storm(void *unused) {
    for (; !calm; usleep(20)) pthread_kill(game, SIGRTMIN);
    return unused;
}

static void on_tick(void *unused) {
    (void)unused;
    int before = handled;
    raise(SIGRTMIN);
    CHECK(handled > before);
    baton_add(a, NULL, "ticks", 1);
}

int main(void) {
    pthread_attr_t attributes;
    pthread_t thread;
    baton_host_dotnet();
    CHECK(!pthread_getattr_np(game = pthread_self(), &attributes) && !pthread_attr_getstack(&attributes, (void **)&stack, &stack_size));
    start_with(SIZED(baton_options, .scene = YARD, .on_tick = on_tick), SIZED(baton_options, .name = NULL));
    CHECK(!pthread_create(&thread, NULL, storm, NULL));
    /* Without ticks, every signal that is counted is the storm's. */
    for (handled = 0; handled < 2000;) OK(baton_update(b));
    calm = 1;
    CHECK(!pthread_join(thread, NULL) && !elsewhere);
    stop();
    return 0;
}
