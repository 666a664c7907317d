#include "step.h"

extern "C" __global__ void Bump(int* o) { o[0] += STEP; }
