// Counts the copies that one setter writes to. Link it with --wrap=cudaMemcpyToSymbol, and it needs no GPU.

#include <cstdio>
#include <set>

#include "A.h"
#include "B.h"

static std::set<const void*> symbols;

extern "C" cudaError_t __wrap_cudaMemcpyToSymbol(const void* symbol, const void*, size_t, size_t, cudaMemcpyKind)
{
    symbols.insert(symbol);
    return cudaSuccess;
}

int main()
{
    const float gain[] = {3};
    const bool is_fine = !set_Shared_Gain(gain, 1) && set_Shared_Gain(gain, 2) == cudaErrorInvalidValue;
    std::printf("%d %zu\n", is_fine, symbols.size());
}
