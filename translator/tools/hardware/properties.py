"""What the driver says of each GPU."""

from dataclasses import dataclass

from translator.tools.hardware.rates import format_bytes


@dataclass(frozen=True)
class Properties:
    """The fields are the keys of `cs2cu devices --json`."""

    index: int
    name: str
    compute_capability: str
    driver_cuda_version: str
    pci_address: str
    multiprocessors: int
    clock_mhz: int
    memory_bytes: int
    free_memory_bytes: int
    memory_clock_mhz: int
    memory_bus_bits: int
    l2_cache_bytes: int
    constant_memory_bytes: int
    shared_bytes_per_block: int
    shared_bytes_per_multiprocessor: int
    registers_per_block: int
    warp_size: int
    max_threads_per_block: int
    max_threads_per_multiprocessor: int
    max_block: tuple[int, ...]
    max_grid: tuple[int, ...]
    copy_engines: int
    has_ecc: bool
    has_kernel_time_limit: bool

    def rows(self) -> list[tuple[str, str]]:
        """Labels and values, for people."""
        peak = 2 * self.memory_clock_mhz * self.memory_bus_bits / 8 / 1000
        return [
            ("Compute capability", self.compute_capability),
            ("Driver supports CUDA", self.driver_cuda_version),
            ("PCI address", self.pci_address),
            ("Multiprocessors", f"{self.multiprocessors}, at up to {self.clock_mhz:,} MHz"),
            ("Memory", f"{format_bytes(self.memory_bytes)}, of which {format_bytes(self.free_memory_bytes)} is free"),
            ("Memory bus", f"{self.memory_bus_bits:,} bits at {self.memory_clock_mhz:,} MHz"),
            ("Memory rate, in theory", f"{peak:,.0f} GB/s"),
            ("Error correction", "on" if self.has_ecc else "off"),
            ("L2 cache", format_bytes(self.l2_cache_bytes)),
            ("Constant memory", format_bytes(self.constant_memory_bytes)),
            ("Shared memory for a block", format_bytes(self.shared_bytes_per_block)),
            ("Shared memory in a multiprocessor", format_bytes(self.shared_bytes_per_multiprocessor)),
            ("Registers for a block", f"{self.registers_per_block:,}"),
            ("Threads in a warp", f"{self.warp_size}"),
            ("Threads in a block", f"{self.max_threads_per_block:,}"),
            ("Threads in a multiprocessor", f"{self.max_threads_per_multiprocessor:,}"),
            ("Largest block", " x ".join(f"{size:,}" for size in self.max_block)),
            ("Largest grid", " x ".join(f"{size:,}" for size in self.max_grid)),
            ("Copy engines", f"{self.copy_engines}"),
            ("Time limit on kernels", "yes: the display's watchdog" if self.has_kernel_time_limit else "none"),
        ]


def query_devices() -> list[Properties]:
    import cupy

    return [query_device(index) for index in range(cupy.cuda.runtime.getDeviceCount())]


def query_device(index: int) -> Properties:
    import cupy

    device = cupy.cuda.Device(index)
    attributes = device.attributes
    driver = cupy.cuda.runtime.driverGetVersion()
    free, total = device.mem_info
    return Properties(
        index=index,
        name=cupy.cuda.runtime.getDeviceProperties(index)["name"].decode(),
        compute_capability=f"{device.compute_capability[:-1]}.{device.compute_capability[-1]}",
        driver_cuda_version=f"{driver // 1000}.{driver % 1000 // 10}",
        pci_address=device.pci_bus_id,
        multiprocessors=attributes["MultiProcessorCount"],
        clock_mhz=attributes["ClockRate"] // 1000,
        memory_bytes=total,
        free_memory_bytes=free,
        memory_clock_mhz=attributes["MemoryClockRate"] // 1000,
        memory_bus_bits=attributes["GlobalMemoryBusWidth"],
        l2_cache_bytes=attributes["L2CacheSize"],
        constant_memory_bytes=attributes["TotalConstantMemory"],
        shared_bytes_per_block=attributes["MaxSharedMemoryPerBlock"],
        shared_bytes_per_multiprocessor=attributes["MaxSharedMemoryPerMultiprocessor"],
        registers_per_block=attributes["MaxRegistersPerBlock"],
        warp_size=attributes["WarpSize"],
        max_threads_per_block=attributes["MaxThreadsPerBlock"],
        max_threads_per_multiprocessor=attributes["MaxThreadsPerMultiProcessor"],
        max_block=tuple(attributes[f"MaxBlockDim{axis}"] for axis in "XYZ"),
        max_grid=tuple(attributes[f"MaxGridDim{axis}"] for axis in "XYZ"),
        copy_engines=attributes["AsyncEngineCount"],
        has_ecc=bool(attributes["EccEnabled"]),
        has_kernel_time_limit=bool(attributes["KernelExecTimeout"]),
    )
