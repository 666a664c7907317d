"""Running translated kernels: argument checking, launch plans and the back ends."""
