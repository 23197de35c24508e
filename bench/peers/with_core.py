import ctypes
from importlib.metadata import version
from pathlib import Path

import numpy
from cuda.core import Buffer, Device, LaunchConfig, LegacyPinnedMemoryResource, ObjectCode, launch


class Peer:
    version = version("cuda-core")

    def __init__(self, image_path, x):
        self.gpu = Device(0)
        self.gpu.set_current()
        self.stream = self.gpu.create_stream()
        self.code = ObjectCode.from_cubin(Path(image_path).read_bytes())
        self.saxpy = self.code.get_kernel("saxpy")
        self.config = LaunchConfig(grid=1, block=256)
        self.x, self.y = self.device(x.nbytes), self.device(x.nbytes)
        self.upload(self.x, x)
        self.arguments = (numpy.int32(256), numpy.float32(2), self.x, self.y)
        self.kept = []

    def wait(self):
        self.stream.sync()

    def launch(self, count, builder=None):
        stream = self.stream if builder is None else builder
        config, saxpy, (n, a, x, y) = self.config, self.saxpy, self.arguments
        for _ in range(count):
            launch(stream, config, saxpy, n, a, x, y)

    def launch_and_wait(self, count):
        stream, config, saxpy, (n, a, x, y) = self.stream, self.config, self.saxpy, self.arguments
        for _ in range(count):
            launch(stream, config, saxpy, n, a, x, y)
            stream.sync()

    def capture(self, count):
        builder = self.gpu.create_graph_builder().begin_building()
        self.launch(count, builder)
        self.kept.append(builder)
        return builder.end_building().complete()

    def replay(self, graph, count):
        stream = self.stream
        for _ in range(count):
            graph.launch(stream)

    def alloc(self, size, count):
        allocate, stream = self.gpu.memory_resource.allocate, self.stream
        for _ in range(count):
            allocate(size, stream=stream).close()

    def device(self, size):
        return self.gpu.allocate(size, stream=self.stream)

    def pinned(self, size):
        memory = LegacyPinnedMemoryResource().allocate(size, stream=self.stream)
        self.kept.append(memory)
        return numpy.frombuffer((ctypes.c_byte * size).from_address(int(memory.handle)), numpy.float32)

    def upload(self, device, host):
        device.copy_from(Buffer.from_handle(host.ctypes.data, host.nbytes), stream=self.stream)
        self.wait()

    def download(self, host, device):
        device.copy_to(Buffer.from_handle(host.ctypes.data, host.nbytes), stream=self.stream)
        self.wait()
