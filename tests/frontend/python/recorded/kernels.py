"""One kernel for each part of the dialect. All take the same arguments, and run as one block of 32 threads.

This is an ordinary Numba file. results.json holds what Numba computes for it; `record.py` writes that.
"""

import cmath
import enum
import math
import operator

import numba
import numpy as np
from numba import complex64, cuda, float32, float64, int8, int16, int32, int64, uint8, uint16, uint32, uint64
from numba.cuda import libdevice

WIDTH = 4
AREA = WIDTH * WIDTH
ALL = 0xFFFFFFFF
SCALE = np.float32(0.1)
NEIGHBOURS = ((0, 1), (1, 0), (0, -1), (-1, 0))
WEIGHTS = np.array([[1, 2, 1], [2, 4, 2]], dtype=np.float32) / 3
ROOTS = np.array([1 + 2j, -0.5j])
VERBOSE = False


class Mode(enum.IntEnum):
    SLOW = 1
    FAST = 4


@cuda.jit(device=True)
def mix(a, b=2.5, flip=False):
    return b - a if flip else a + b


@cuda.jit("int32(int32, float32)", device=True)
def declared(count, factor):
    return count * factor


@numba.njit
def halve(x):
    return x / 2


@cuda.jit(device=True)
def twice(function, x):
    return function(function(x))


@cuda.jit(device=True)
def or_default(x, fallback=None):
    if fallback is None:
        return x
    return x + fallback


@cuda.jit(device=True)
def advance(counter):
    counter[0] += 1
    return counter[0]


@cuda.jit(device=True)
def dot(first, second):
    total = 0
    for a, b in zip(first, second):  # noqa: B905
        total += a * b
    return total


@cuda.jit
def integer_edges(k, x, ints, floats):
    i = cuda.grid(1)
    a, b = k[i], k[31 - i]
    ints[i, 0], ints[i, 1] = divmod(a, b)
    ints[i, 2] = a + b
    ints[i, 3] = -a
    ints[i, 4] = abs(a) // 7
    ints[i, 5] = ~uint8(a)
    ints[i, 6] = uint32(a) - uint32(b)
    ints[i, 7] = uint64(a) // 2
    floats[i, 0] = a / b
    floats[i, 1] = uint64(a) > b


@cuda.jit
def shifts_and_powers(k, x, ints, floats):
    i = cuda.grid(1)
    count = abs(k[i]) % 70
    ints[i, 0] = 1 << count
    ints[i, 1] = k[31 - i] >> count
    ints[i, 2] = uint64(k[31 - i]) >> count
    ints[i, 3] = (k[i] % 5 - 2) ** (i % 7 - 3)
    ints[i, 4] = 3 ** (i + 8)
    ints[i, 5] = (i + 200) ** 7
    ints[i, 6] = 2**62 + (1 << 3) - 2**62
    floats[i, 0] = x[i] ** (i - 9)
    floats[i, 1] = abs(x[i]) ** 0.5
    floats[i, 2] = math.pow(x[i], int32(3))
    floats[i, 3] = 2**-1 + 10**-3


@cuda.jit
def hashes_wrap(k, x, ints, floats):
    i = cuda.grid(1)
    state = k[i]
    for _ in range(5):
        state = state * 6364136223846793005 + 1442695040888963407
    mixed = uint64(k[i]) + uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    small = 2166136261
    for value in k[:4]:
        small = ((small ^ (value & 255)) * 16777619) & 0xFFFFFFFF
    ints[i, 0], ints[i, 1], ints[i, 2], ints[i, 3] = state, mixed, small, state % 1000


@cuda.jit
def float_division(k, x, ints, floats):
    i = cuda.grid(1)
    a, b = x[i], x[(i + 5) % 32]
    floats[i, 0], floats[i, 1] = a // b, a % b
    floats[i, 2], floats[i, 3] = a // 0.1, a % 0.1
    floats[i, 4] = math.fmod(a, b)
    floats[i, 5] = math.remainder(a, b)


@cuda.jit
def rounding_and_extremes(k, x, ints, floats):
    i = cuda.grid(1)
    a, b = x[i], x[(i + 1) % 32]
    floats[i, 0], floats[i, 1], floats[i, 2] = max(a, b), max(a, 0), min(a, b, float32(1))
    floats[i, 3], floats[i, 4] = round(a, 1), round(float64(a) * 100, -1)
    floats[i, 5], floats[i, 6] = math.modf(a)
    floats[i, 7], ints[i, 0] = math.frexp(a)
    if math.isfinite(a):
        ints[i, 1], ints[i, 2], ints[i, 3] = round(a), int(a), uint8(abs(a) * 2)
        ints[i, 4], ints[i, 5], ints[i, 6] = int16(a * 1000), uint16(a * 1000), int8(a * 10)
    ints[i, 7] = math.isnan(a) + 2 * math.isinf(a)


@cuda.jit
def maths(k, x, ints, floats):
    i = cuda.grid(1)
    a = i / 7 - 2.05
    floats[i, 0] = math.erf(a) + math.erfc(a / 2) + math.gamma(a) + math.lgamma(a)
    floats[i, 1] = math.sin(a) * math.cosh(a) + math.atan2(i, 3) + math.hypot(a, 2) + math.expm1(a)
    floats[i, 2] = math.degrees(a) + math.radians(i) + math.log1p(i) + math.log2(i + 1) + math.pi
    floats[i, 3] = math.ldexp(a, i) + math.copysign(1, a) + math.trunc(a) + cuda.cbrt(a)
    floats[i, 4] = cuda.fma(a, a, 1.0) + libdevice.rsqrt(i + 1.0) + operator.mul(a, 3)
    floats[i, 5] = math.inf if i % 2 else -math.inf


@cuda.jit
def types_at_joins(k, x, ints, floats):
    i = cuda.grid(1)
    single, double = float32(0), 0
    for j in range(4):
        single += x[j + 8] / float32(3)
        double += x[j + 8] / float32(3)
    maybe = x[8]
    if i % 2:
        maybe = 1
    floats[i, 0], floats[i, 1], floats[i, 2] = single, double, maybe / float32(3)
    # Numba first takes `grown` for a uint8, so that the sum is unsigned, and then signed, and so a float.
    grown = uint8(k[i])
    for _ in range(i % 3):
        grown = grown + (1 << 58)
    ints[i, 0] = grown + uint8(1)
    kept = x[9]
    if VERBOSE:
        kept = 0.1
    floats[i, 3] = kept / float32(3)


@cuda.jit
def loops(k, x, ints, floats):
    i = cuda.grid(1)
    for divisor in range(2, i):
        if i % divisor == 0:
            ints[i, 0] = divisor
            break
    else:
        ints[i, 0] = -1
    for j in range(3):
        if j == i:
            break
    else:
        for j in range(2):
            ints[i, 7] += j
    n, steps = i + 1, 0
    while n != 1:
        n = n // 2 if n % 2 == 0 else 3 * n + 1
        steps += 1
        if steps > 20:
            break
    else:
        steps = -steps
    ints[i, 1] = steps
    for j in range(int32(2147483600), int32(2147483647), int32(i + 20)):
        ints[i, 2] += j
    for j in range(10, i % 5, -3):
        j *= 2
        ints[i, 3] += j
    ints[i, 4] = j
    for j in range(math.ceil(i / 3)):
        ints[i, 5] += j * j
    while True:
        i += 32
        if i > 99:
            break
    ints[i % 32, 6] = i


@cuda.jit
def tuples(k, x, ints, floats):
    i = cuda.grid(1)
    for at, (dx, dy) in enumerate(NEIGHBOURS):
        ints[i, 0] += (at + 1) * (dx * 10 + dy)
    pair = (i, x[i])
    both = pair[:1] + (7,)  # noqa: RUF005
    (first, second), third = both, pair[1]
    ints[i, 1] = first + second + len(NEIGHBOURS) + NEIGHBOURS[i % 4 - 2][1]
    ints[i, 2] = (both == (3, 7)) + 2 * (i in (1, 2, 30)) + 4 * (i % 5 == Mode.FAST)
    turning = (i, i + 1, i + 2)
    for _ in range(i % 4):
        turning = (turning[1], turning[2], turning[0])
    ints[i, 3], ints[i, 4] = turning[0] * 100 + turning[-1], turning[i % 3] + max(turning)
    floats[i, 0] = third
    ints[i, 5:7] = (i, 2 * i)


@cuda.jit
def views(k, x, ints, floats):
    i = cuda.grid(1)
    square = k[16:].reshape((WIDTH, WIDTH))
    ints[i, 0] = dot(square[i % 4], square[:, i % 3]) + square.T[1, 2]
    ints[i, 1] = len(k[i:-3:3]) + k[::-1][i] + k[i::-2].size
    rest = k[16:][i % 7 :]
    while len(rest) > 3:
        rest = rest[2:]
    ints[i, 2] = rest[0] + rest[-1] + square[1:, 1:3].shape[1] + square[..., 2][i % 4]
    chosen = square[1] if i % 2 else square[:, 1]
    a, b, c, d = chosen
    ints[i, 3] = a - b + c * d + square.ndim + square.strides[0]
    floats[i, 2:] = i
    floats[i][::3] = -0.5


@cuda.jit
def calls(k, x, ints, floats):
    i = cuda.grid(1)
    floats[i, 0], floats[i, 1] = mix(x[i]), mix(i, flip=True, b=1)
    floats[i, 2] = twice(halve, i) + twice(math.sqrt, 16.0 * i)
    ints[i, 0] = declared(i + 0.9, 1.7)
    ints[i, 1] = or_default(i) + or_default(i, 5)


@cuda.jit
def order_of_evaluation(k, x, ints, floats):
    i = cuda.grid(1)
    row = ints[i]
    row[advance(row)] = advance(row) * 10
    row[3] = row[0] - advance(row) + row[0] * 100
    row[advance(row)] += advance(row)
    if 0 < advance(row) < 3 < advance(row) or (i % 2 and advance(row)):
        row[5] = row[0]
    j = 6
    j, row[j] = 7, 9
    row[6] = (advance(row), advance(row))[i % 2] + (i % 3 or -5)


@cuda.jit
def memory_spaces(k, x, ints, floats):
    i = cuda.threadIdx.x
    tile = cuda.shared.array((2, AREA), dtype=k.dtype)
    own = cuda.local.array(WIDTH, np.float32)
    weights = cuda.const.array_like(WEIGHTS)
    tile[i // AREA, i % AREA] = k[i]
    cuda.syncthreads()
    for j in range(own.size):
        own[j] = weights[j % 2, i % 3] * SCALE
    ints[i, 0] = tile[-1 - i // AREA][-1 - i % AREA]
    ints[i, 1] = cuda.syncthreads_count(int32(k[i] > 0))
    ints[i, 2] = cuda.syncthreads_and(i) + 2 * cuda.syncthreads_or(i)
    floats[i, 0] = own[-1] / WEIGHTS[1, 1]


@cuda.jit
def atomics(k, x, ints, floats):
    i = cuda.grid(1)
    cuda.atomic.add(ints, (0, 0), k[i])
    cuda.atomic.sub(ints[0], 1, k[i])
    cuda.atomic.max(ints[0], 2, k[i])
    cuda.atomic.or_(ints[0], -1, 1 << i)
    cuda.atomic.max(floats, (0, 0), x[i])
    cuda.atomic.nanmin(floats[0], 1, x[i])
    cuda.atomic.sub(floats[0], 2, i)
    cuda.atomic.add(floats[:, 3], i / 8, 1)
    if i > 0:
        ints[i, 1] = cuda.atomic.cas(ints, (i, 0), i % 2, 5) + cuda.atomic.exch(ints[i], 0, -i)
        ints[i, 2] = cuda.atomic.compare_and_swap(ints[i, 3:], 0, 8)
        floats[i, 0] = floats[i, 1] = math.nan
        cuda.atomic.max(floats[i], 0, 1)
        cuda.atomic.nanmax(floats[i], 1, x[i])
    counts = cuda.shared.array(2, uint64)
    if i < 2:
        counts[i] = 0
    cuda.syncthreads()
    cuda.atomic.inc(counts, 0, 4)
    cuda.atomic.dec(counts, 1, 6)
    cuda.syncthreads()
    ints[i, 4] = counts[i % 2]


@cuda.jit
def warps(k, x, ints, floats):
    i = cuda.laneid
    ints[i, 0] = cuda.ballot_sync(ALL, k[i] > 0)
    ints[i, 1] = cuda.all_sync(ALL, k[i]) + 2 * cuda.any_sync(ALL, k[i]) + 4 * cuda.eq_sync(ALL, i < cuda.warpsize)
    ints[i, 2] = cuda.shfl_sync(ALL, k[i], 3 * i) + cuda.shfl_up_sync(ALL, k[i], 2)
    ints[i, 3] = cuda.match_any_sync(ALL, i % 3)
    ints[i, 4], ints[i, 5] = cuda.match_all_sync(ALL, k[0])
    ints[i, 6] = cuda.lanemask_lt() + cuda.match_all_sync(ALL, x[i])[0]
    cuda.syncwarp()
    floats[i, 0] = cuda.shfl_xor_sync(ALL, x[i], 1)
    floats[i, 1] = cuda.selp(i % 2 == 1, x[i], x[1])


@cuda.jit
def bits(k, x, ints, floats):
    i = cuda.grid(1)
    a = k[i]
    ints[i, 0], ints[i, 1], ints[i, 2] = cuda.popc(a), cuda.clz(a), cuda.clz(a + 1)
    ints[i, 3], ints[i, 4] = cuda.ffs(a), cuda.brev(uint32(a))
    ints[i, 5], ints[i, 6] = cuda.popc(int8(a)), cuda.clz(uint16(a))
    ints[i, 7] = float32(i / 3).view(int32)
    floats[i, 0] = int64(i << 52).view(float64)


@cuda.jit
def complex_numbers(k, x, ints, floats):
    i = cuda.grid(1)
    c = complex(i / 16 - 1.5, 0.3)
    z = 0j
    for step in range(12):
        z = z * z + c
        if abs(z) > 2:
            ints[i, 0] = step
            break
    floats[i, 0], floats[i, 1] = z.real, z.imag
    quotient = (c.conjugate() - 2) / (ROOTS[i % 2] + i) + c**2 + c ** (0.5 + 1j)
    floats[i, 2], floats[i, 3] = quotient.real, quotient.imag
    single = complex64(c) * float32(1 / 3)
    floats[i, 4], floats[i, 5] = (-single).real, abs(single)
    ints[i, 1] = (c == 0.3j) + 2 * (c != z) + 4 * bool(c - 0.3j)


@cuda.jit
def complex_functions(k, x, ints, floats):
    i = cuda.grid(1)
    z = complex(i % 6 - 2.4, i // 6 - 2.2)
    first = cmath.exp(z) + cmath.log(z) + cmath.sqrt(z) + cmath.log10(z) + cmath.rect(*cmath.polar(z))
    second = cmath.sin(z) + cmath.cos(z) * 2 + cmath.tan(z) * 3 + cmath.sinh(z) * 4 + cmath.cosh(z) + cmath.tanh(z) * 5
    third = cmath.asin(z) + cmath.acos(z) * 2 + cmath.atan(z) * 3
    fourth = cmath.asinh(z) + cmath.acosh(z) * 2 + cmath.atanh(z) * 3 + cmath.phase(z)
    for at, value in enumerate((first, second, third, fourth)):
        floats[i, 2 * at], floats[i, 2 * at + 1] = value.real, value.imag
    ints[i, 0] = cmath.isnan(complex(x[i], 1)) + 2 * cmath.isinf(complex(1, x[i]))


@cuda.jit
def failed_assertion_ends_the_thread(k, x, ints, floats):
    i = cuda.grid(1)
    ints[i, 0] = 1
    assert i % 3
    ints[i, 1] = 1
    if i % 2:
        raise ValueError("odd")
    ints[i, 2] = 1
