"""Numba's names for our exceptions."""

from translator.support.errors import BackendError as CudaSupportError
from translator.support.errors import LaunchError as CudaAPIError

__all__ = ["CudaAPIError", "CudaSupportError"]
