import cupy
import cupyx
import numpy


class Peer:
    version = cupy.__version__

    def __init__(self, image_path, x):
        self.stream = cupy.cuda.Stream(non_blocking=True)
        self.stream.use()
        self.module = cupy.RawModule(path=image_path)
        self.saxpy = self.module.get_function("saxpy")
        self.x, self.y = self.device(x.nbytes), self.device(x.nbytes)
        self.upload(self.x, x)
        self.arguments = (numpy.int32(256), numpy.float32(2), self.x, self.y)

    def wait(self):
        self.stream.synchronize()

    def launch(self, count):
        saxpy, arguments = self.saxpy, self.arguments
        for _ in range(count):
            saxpy((1,), (256,), arguments)

    def launch_and_wait(self, count):
        saxpy, arguments, wait = self.saxpy, self.arguments, self.stream.synchronize
        for _ in range(count):
            saxpy((1,), (256,), arguments)
            wait()

    def capture(self, count):
        self.stream.begin_capture()
        self.launch(count)
        return self.stream.end_capture()

    def replay(self, graph, count):
        stream = self.stream
        for _ in range(count):
            graph.launch(stream)

    def alloc(self, size, count):
        empty, length, dtype = cupy.empty, size // 4, numpy.dtype(numpy.float32)
        for _ in range(count):
            empty(length, dtype)

    def device(self, size):
        return cupy.empty(size // 4, numpy.float32)

    def pinned(self, size):
        return cupyx.empty_pinned(size // 4, numpy.float32)

    def upload(self, device, host):
        device.set(host)
        self.wait()

    def download(self, host, device):
        device.get(out=host)

    def to_array(self, device):
        return device.get()
