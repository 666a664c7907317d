// The OS threads that help the launching thread with a long launch. They sleep between launches.
#pragma once

#include <stdlib.h>

#include "platform.h"

namespace cs2cu {

class Helpers {
public:
    // Asks for up to `count` helpers, each of which calls `task` with a number of its own, from 1 to `count`.
    void call(unsigned count, void (*task)(unsigned number)) {
        mutex.lock();
        while (thread_count < count && start_os_thread(serve, this)) thread_count++;
        this->task = task;
        wanted_count = count;
        joined_count = 0;
        mutex.unlock();
        wanted.wake_all();
    }

    // Waits for the helpers that have begun the task. Those that have not yet woken go back to sleep.
    void dismiss() {
        mutex.lock();
        wanted_count = 0;
        while (busy_count) finished.wait(mutex);
        mutex.unlock();
    }

    // A forked process has none of its parent's threads, so it starts again.
    static Helpers& of_this_process() {
        static Helpers* helpers;
        if (!helpers || helpers->process != process_id()) *(helpers = (Helpers*)calloc(1, sizeof(Helpers))) = Helpers();
        return *helpers;
    }

private:
    static void* serve(void* helpers) {
        Helpers& self = *(Helpers*)helpers;
        self.mutex.lock();
        for (;;) {
            while (self.joined_count >= self.wanted_count) self.wanted.wait(self.mutex);
            unsigned number = ++self.joined_count;
            self.busy_count++;
            self.mutex.unlock();
            self.task(number);
            self.mutex.lock();
            if (--self.busy_count == 0) self.finished.wake_all();
        }
    }

    unsigned process = process_id();
    Mutex mutex;
    Condition wanted, finished;
    void (*task)(unsigned) = nullptr;
    unsigned thread_count = 0, wanted_count = 0, joined_count = 0, busy_count = 0;
};

}  // namespace cs2cu
