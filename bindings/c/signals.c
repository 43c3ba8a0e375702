/*
 * Lets Go and .NET share a process on Unix.
 *
 * .NET stops a thread for its collector with a signal, whose handler needs the thread's own stack.
 * As Go starts, it moves every handler to the alternate stack, since one could overrun a goroutine's.
 * That stack is too small for .NET's handler, and the process crashes.
 *
 * So that one handler is put back, and its signal is held back while a call runs Go code. Go's own
 * threads are safe, since .NET signals only those that run managed code.
 */
#include "glue.h"

#ifdef _WIN32

__declspec(dllexport) void baton_host_dotnet(void) {}
bool hold_signal(void) { return false; }
bool release_signal(void) { return false; }

#else

#include <pthread.h>
#include <signal.h>

#ifdef SIGRTMIN
#define HOST_SIGNAL SIGRTMIN
#else
#define HOST_SIGNAL SIGUSR1
#endif

static _Atomic bool shared;
static _Thread_local bool held;

/* Returns whether the signal was blocked before. */
static bool mask(int how) {
    sigset_t signals, before;
    sigemptyset(&signals);
    sigaddset(&signals, HOST_SIGNAL);
    pthread_sigmask(how, &signals, &before);
    return sigismember(&before, HOST_SIGNAL);
}

bool hold_signal(void) {
    if (!shared || held) return false;
    return held = !mask(SIG_BLOCK);
}

bool release_signal(void) {
    if (!held) return false;
    held = false;
    mask(SIG_UNBLOCK);
    return true;
}

void baton_host_dotnet(void) {
    struct sigaction action;
    sigaction(HOST_SIGNAL, NULL, &action);
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) return;
    shared = true;
    action.sa_flags &= ~SA_ONSTACK;
    sigaction(HOST_SIGNAL, &action, NULL);
}

#endif
