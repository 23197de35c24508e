"""Times and verifies the work of one Python library. src/peer.ts describes the requests and replies.

A library's module has a class Peer. Its methods that take a count hold their own loop, so that no call of
the benchmark's is timed with each iteration.
"""

import importlib
import sys
from functools import cache
from time import perf_counter_ns

import numpy
from protocol import answer_requests

BURST = 500
GRAPH_LAUNCHES = 100
X = (numpy.arange(256) % 7 + 1).astype(numpy.float32)


def nanoseconds(body, *arguments):
    start = perf_counter_ns()
    body(*arguments)
    return perf_counter_ns() - start


def expect(right, otherwise):
    if not right:
        raise AssertionError(f"wrong result: {otherwise}")


class Work:
    def __init__(self, peer, most_bytes):
        self.peer = peer
        self.pattern = numpy.arange(1, most_bytes // 4 + 1, dtype=numpy.uint32) * numpy.uint32(2654435761)
        self.host = self.pattern.copy().view(numpy.float32)

    def run(self, work, size, count, verify):
        peer = self.peer
        if work == "call":
            time = nanoseconds(peer.call, count)
            expect(peer.call(1) == 0, "the device is not 0")
            return time / count
        if work == "alloc":
            time = nanoseconds(peer.alloc, size, count)
            peer.wait()
            return time / count
        if work == "launch":
            return self.saxpy(count * BURST, lambda: sum(self.burst() for _ in range(count))) / (count * BURST)
        if work == "launchWait":
            return self.saxpy(count, lambda: nanoseconds(peer.launch_and_wait, count)) / count
        if work in ("graph", "graphQueue"):
            graph = self.graph()
            return self.saxpy(count * GRAPH_LAUNCHES, lambda: self.replay(graph, count, work == "graph")) / count
        if work == "toArray":
            return self.to_array(size, verify)
        host = self.pinned(size) if work.startswith("pinned") else self.host[: size // 4]
        if work in ("upload", "pinnedUpload"):
            return self.upload(host, count, verify)
        if work in ("download", "pinnedDownload"):
            return self.download(host, count, verify)
        raise ValueError(f"no such work: {work}")

    def saxpy(self, launches, measure):
        self.peer.upload(self.peer.y, numpy.zeros_like(X))
        time = measure()
        self.peer.wait()
        y = numpy.zeros_like(X)
        self.peer.download(y, self.peer.y)
        expect(numpy.array_equal(y, 2 * launches * X), "saxpy's sums differ")
        return time

    def burst(self):
        time = nanoseconds(self.peer.launch, BURST)
        self.peer.wait()
        return time

    @cache
    def graph(self):
        return self.peer.capture(GRAPH_LAUNCHES)

    def replay(self, graph, count, until_finished):
        time = nanoseconds(self.peer.replay, graph, count)
        return time + nanoseconds(self.peer.wait) if until_finished else time

    @cache
    def pinned(self, size):
        array = self.peer.pinned(size)
        array[:] = self.host[: size // 4]
        return array

    @cache
    def device(self, size):
        """Memory that holds the pattern between requests."""
        memory = self.peer.device(size)
        self.peer.upload(memory, self.host[: size // 4])
        return memory

    def expect_pattern(self, array):
        expect(numpy.array_equal(array.view(numpy.uint32), self.pattern[: array.size]), "the copied bytes differ")

    def upload(self, host, count, verify):
        device = self.device(host.nbytes)
        if verify:
            scratch = numpy.zeros(host.size, numpy.float32)
            self.peer.upload(device, scratch)
        time = sum(nanoseconds(self.peer.upload, device, host) for _ in range(count))
        if verify:
            self.peer.download(scratch, device)
            self.expect_pattern(scratch)
        return time / count

    def download(self, host, count, verify):
        device = self.device(host.nbytes)
        if verify:
            host.fill(0)
        time = sum(nanoseconds(self.peer.download, host, device) for _ in range(count))
        if verify:
            self.expect_pattern(host)
        return time / count

    def to_array(self, size, verify):
        device = self.device(size)
        start = perf_counter_ns()
        array = self.peer.to_array(device)
        time = perf_counter_ns() - start
        if verify:
            self.expect_pattern(array)
        return time


def main(module, image_path, most_bytes):
    peer = importlib.import_module(module).Peer(image_path, X)
    work = Work(peer, int(most_bytes))
    answer_requests(peer.version, lambda *request: {"value": work.run(*request)})


main(*sys.argv[1:])
