// The compiler calls this between basic blocks of kernels built with -fsanitize-coverage=trace-pc.
// It is compiled apart, without that flag, so that it does not call itself.

#include "interface.h"

extern "C" cs2cu::Library cs2cu_library;

extern "C" void __sanitizer_cov_trace_pc() {
    if (!cs2cu_library.services) return;  // A static initialiser, run as the library loads.
    if (cs2cu_library.is_in_atomic) return;
    cs2cu_library.services->step(__builtin_return_address(0), __builtin_frame_address(0));
}
