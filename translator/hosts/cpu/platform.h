// What the scheduler needs of the operating system: fibers, OS threads, guarded memory, and catching faults.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

// These numbers are also in run/backends/cpu/scheduler.py.
enum Outcome { FINISHED, STOPPED, BAD_ADDRESS, BAD_DIVISION, BAD_OPERATION, STACK_OVERFLOW, INTERRUPTED };

// Address space only: pages are committed as they are touched.
constexpr size_t STACK_BYTES = 4 << 20;
constexpr size_t GUARD_BYTES = 16 << 20;
constexpr size_t PAGE_BYTES = 64 << 10;  // A multiple of any system's page.

constexpr size_t MAX_SHARED_BYTES = 1 << 20;  // Also in run/configuration.py.
constexpr unsigned MAX_CORES = 256;

static size_t whole_pages(size_t size) { return (size + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES; }

#ifdef _WIN32
#include "platform_windows.h"
#else
#include "platform_posix.h"
#endif
