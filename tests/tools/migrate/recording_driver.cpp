// Stands in for the NVIDIA driver: device memory is host memory, and a launch is only printed.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

enum { Success = 0, UnsupportedPtxVersion = 222, IllegalAddress = 700 };
static bool crashed;

extern "C" {
int cuInit(unsigned) { return Success; }
int cuDriverGetVersion(int* version) { *version = 11080; return Success; }
int cuGetErrorName(int, const char** name) { *name = "CUDA_ERROR_ILLEGAL_ADDRESS"; return Success; }
int cuGetErrorString(int, const char** text) { *text = "an illegal memory access"; return Success; }
int cuDeviceGetCount(int* count) { *count = 1; return Success; }
int cuDeviceGet(int* device, int) { *device = 0; return Success; }
int cuDeviceGetName(char* name, int, int) { strcpy(name, "recorder"); return Success; }
// Attribute 16 counts the multiprocessors. With few of them, a launch of modest size is worth tuning.
int cuDeviceGetAttribute(int* value, int attribute, int) { *value = attribute == 16 ? 8 : 1024; return Success; }
int cuDeviceTotalMem_v2(size_t* bytes, int) { *bytes = 1 << 30; return Success; }
int cuDevicePrimaryCtxRetain(void** context, int) { *context = &crashed; return Success; }
int cuCtxSetCurrent(void*) { return Success; }
int cuCtxSynchronize() { return crashed ? IllegalAddress : Success; }
int cuMemAlloc_v2(void** memory, size_t bytes) { return posix_memalign(memory, 256, bytes); }
int cuMemHostAlloc(void** memory, size_t bytes, unsigned) { return cuMemAlloc_v2(memory, bytes); }
int cuMemFree_v2(void* memory) { free(memory); return Success; }
int cuMemFreeHost(void* memory) { return cuMemFree_v2(memory); }
int cuMemcpy(void* target, void* source, size_t bytes) { memmove(target, source, bytes); return Success; }
int cuMemcpyAsync(void* target, void* source, size_t bytes, void*) { return cuMemcpy(target, source, bytes); }
int cuMemsetD8_v2(void* target, unsigned char value, size_t bytes) { memset(target, value, bytes); return Success; }
int cuStreamCreate(void** stream, unsigned) { *stream = &crashed; return Success; }
int cuStreamSynchronize(void*) { return Success; }
int cuStreamDestroy_v2(void*) { return Success; }
int cuEventCreate(void** event, unsigned) { *event = &crashed; return Success; }
int cuEventRecord(void*, void*) { return Success; }
int cuEventSynchronize(void*) { return Success; }
int cuEventElapsedTime(float* milliseconds, void*, void*) { *milliseconds = 1; return Success; }

int cuModuleLoadDataEx(char** module, const char* ptx, unsigned, void*, void**)
{
    *module = strdup(ptx);
    return strstr(ptx, "\n.version 7.0\n") ? Success : UnsupportedPtxVersion;
}

int cuModuleGetFunction(char** function, const char* module, const char* name)
{
    *function = strdup(name);
    return strstr(module, name) ? Success : IllegalAddress;
}

int cuModuleGetGlobal_v2(void** memory, size_t*, const char* module, const char* name)
{
    return strstr(module, name) ? cuMemAlloc_v2(memory, 1 << 16) : IllegalAddress;
}

int cuLaunchKernel(const char* name, unsigned gridX, unsigned, unsigned, unsigned blockX, unsigned, unsigned,
                   unsigned, void*, void** parameters, void**)
{
    crashed |= strncmp(name, "Crash", 5) == 0;
    int32_t length = 0;
    if (strncmp(name, "Add", 3) == 0)
        memcpy(&length, parameters[5], sizeof length);
    if (strncmp(name, "Spread_", 7) == 0)  // After row, o and its length come row.Sum, row.Scale and row.Cells.
        memcpy(&length, parameters[6], sizeof length);
    fprintf(stderr, "%s %u %u %d\n", name, gridX, blockX, length);
    return Success;
}
}
