import torch


class Peer:
    """PyTorch has no public launch of a ready kernel, so its saxpy is its own: y.add_(x, alpha=2)."""

    version = torch.__version__

    def __init__(self, _image_path, x):
        torch.set_grad_enabled(False)
        self.gpu = torch.device("cuda", 0)
        self.stream = torch.cuda.Stream()
        torch.cuda.set_stream(self.stream)
        self.x, self.y = self.device(x.nbytes), self.device(x.nbytes)
        self.upload(self.x, x)
        self.launch_and_wait(1)

    def wait(self):
        self.stream.synchronize()

    def launch(self, count):
        add, x = self.y.add_, self.x
        for _ in range(count):
            add(x, alpha=2.0)

    def launch_and_wait(self, count):
        add, x, wait = self.y.add_, self.x, self.stream.synchronize
        for _ in range(count):
            add(x, alpha=2.0)
            wait()

    def capture(self, count):
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, stream=self.stream):
            self.launch(count)
        return graph

    def replay(self, graph, count):
        for _ in range(count):
            graph.replay()

    def alloc(self, size, count):
        empty, length, gpu = torch.empty, size // 4, self.gpu
        for _ in range(count):
            empty(length, device=gpu)

    def device(self, size):
        return torch.empty(size // 4, device=self.gpu)

    def pinned(self, size):
        return torch.empty(size // 4, pin_memory=True).numpy()

    def upload(self, device, host):
        device.copy_(torch.from_numpy(host))

    def download(self, host, device):
        torch.from_numpy(host).copy_(device)

    def to_array(self, device):
        return device.cpu().numpy()
