"""`cuda.reduce`, which folds an array with a function of two values."""

from functools import cached_property
from typing import Any

from cs2cu.cuda.decorator import jit
from cs2cu.cuda.devicearray import as_cuda_array, device_array, to_device
from translator.frontend.python.live.libraries import DeviceName
from translator.run.live import LiveKernel
from translator.support.errors import ArgumentError

cuda: Any = DeviceName("cuda")
_THREADS = 256
_MOST_BLOCKS = 1024


class Reduce:
    """The function must be associative and commutative. Each partial result has the array's type."""

    def __init__(self, functor: Any) -> None:
        self._functor = functor

    def __call__(self, arr: Any, size: int | None = None, res: Any = None, init: Any = 0, stream: object = 0) -> Any:
        """Folds `init` and the first `size` elements. With `res`, a device array, the result goes to `res[0]`."""
        if getattr(arr, "ndim", None) != 1:
            raise ArgumentError("reduce takes an array with one axis")
        if size is not None and not 0 <= size <= len(arr):
            raise ArgumentError(f"reduce is given a size of {size}, but the array has {len(arr)} elements")
        values = to_device(arr[:size], stream)
        init = values.dtype.type(init)
        if not values.size:
            result = to_device([init], stream)
        else:
            blocks = min(-(-values.size // _THREADS), _MOST_BLOCKS)
            partials, result = [device_array(length, values.dtype, stream=stream) for length in (blocks, 1)]
            self._kernel[blocks, _THREADS, stream](values, partials, None)
            self._kernel[1, _THREADS, stream](partials, result, init)
        if res is None:
            return result[0]
        as_cuda_array(res)[:1].copy_to_device(result, stream)
        return None

    @cached_property
    def _kernel(self) -> LiveKernel:
        combine = jit(device=True)(self._functor)

        def fold_blocks(values: Any, results: Any, init: Any) -> None:
            partials = cuda.shared.array(_THREADS, values.dtype)
            thread, first = cuda.threadIdx.x, cuda.grid(1)
            count = min(values.size - (first - thread), _THREADS)
            if thread < count:
                partials[thread] = values[first]
                for i in range(first + cuda.gridsize(1), values.size, cuda.gridsize(1)):
                    partials[thread] = combine(partials[thread], values[i])
            half = _THREADS // 2
            while half:
                cuda.syncthreads()
                if thread < half and thread + half < count:
                    partials[thread] = combine(partials[thread], partials[thread + half])
                half //= 2
            if thread == 0:
                results[cuda.blockIdx.x] = partials[0] if init is None else combine(partials[0], init)

        kernel: LiveKernel = jit(fold_blocks)
        return kernel
