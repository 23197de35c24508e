import ctypes
from importlib.metadata import version
from pathlib import Path

import numpy
from cuda.bindings import driver


def checked(result):
    if result[0]:
        raise RuntimeError(repr(result[0]))
    return result[-1]


class Peer:
    """The timed loops leave statuses unread, and the kernel's arguments are packed once: the fastest form."""

    version = version("cuda-bindings")

    def __init__(self, image_path, x):
        checked(driver.cuInit(0))
        device = checked(driver.cuDeviceGet(0))
        checked(driver.cuCtxSetCurrent(checked(driver.cuDevicePrimaryCtxRetain(device))))
        self.stream = checked(driver.cuStreamCreate(driver.CUstream_flags.CU_STREAM_NON_BLOCKING.value))
        module = checked(driver.cuModuleLoadData(Path(image_path).read_bytes() + b"\0"))
        self.saxpy = checked(driver.cuModuleGetFunction(module, b"saxpy"))
        self.x, self.y = self.device(x.nbytes), self.device(x.nbytes)
        self.upload(self.x, x)
        self.values = [ctypes.c_int(256), ctypes.c_float(2), ctypes.c_uint64(int(self.x)), ctypes.c_uint64(int(self.y))]
        self.table = (ctypes.c_void_p * 4)(*map(ctypes.addressof, self.values))
        pool = checked(driver.cuDeviceGetDefaultMemPool(device))
        threshold = driver.CUmemPool_attribute.CU_MEMPOOL_ATTR_RELEASE_THRESHOLD
        checked(driver.cuMemPoolSetAttribute(pool, threshold, driver.cuuint64_t(2**62)))

    def wait(self):
        checked(driver.cuStreamSynchronize(self.stream))

    def call(self, count):
        get_device = driver.cuCtxGetDevice
        for _ in range(count):
            result = get_device()
        return int(checked(result))

    def launch(self, count):
        launch, saxpy, stream, table = driver.cuLaunchKernel, self.saxpy, self.stream, ctypes.addressof(self.table)
        for _ in range(count):
            launch(saxpy, 1, 1, 1, 256, 1, 1, 0, stream, table, 0)

    def launch_and_wait(self, count):
        launch, saxpy, stream, table = driver.cuLaunchKernel, self.saxpy, self.stream, ctypes.addressof(self.table)
        wait = driver.cuStreamSynchronize
        for _ in range(count):
            launch(saxpy, 1, 1, 1, 256, 1, 1, 0, stream, table, 0)
            wait(stream)

    def capture(self, count):
        mode = driver.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_THREAD_LOCAL
        checked(driver.cuStreamBeginCapture(self.stream, mode))
        self.launch(count)
        return checked(driver.cuGraphInstantiate(checked(driver.cuStreamEndCapture(self.stream)), 0))

    def replay(self, graph, count):
        launch, stream = driver.cuGraphLaunch, self.stream
        for _ in range(count):
            launch(graph, stream)

    def alloc(self, size, count):
        allocate, free, stream = driver.cuMemAllocAsync, driver.cuMemFreeAsync, self.stream
        for _ in range(count):
            result = free(allocate(size, stream)[1], stream)
        checked(result)

    def device(self, size):
        return checked(driver.cuMemAlloc(size))

    def pinned(self, size):
        address = int(checked(driver.cuMemHostAlloc(size, 0)))
        return numpy.frombuffer((ctypes.c_byte * size).from_address(address), numpy.float32)

    def upload(self, device, host):
        checked(driver.cuMemcpyHtoDAsync(device, host.ctypes.data, host.nbytes, self.stream))
        self.wait()

    def download(self, host, device):
        checked(driver.cuMemcpyDtoHAsync(host.ctypes.data, device, host.nbytes, self.stream))
        self.wait()
