// A C peer's side of the requests and replies that src/peer.ts describes.
#pragma once

#include <cuda.h>

#include <chrono>
#include <cstdio>
#include <iostream>
#include <stdexcept>
#include <string>

inline void Check(CUresult status) {
  if (status == CUDA_SUCCESS) return;
  const char* name = "unknown error";
  cuGetErrorName(status, &name);
  throw std::runtime_error(name);
}

inline void Expect(bool right, const char* otherwise) {
  if (!right) throw std::runtime_error(std::string("wrong result: ") + otherwise);
}

template <class Body>
double Nanoseconds(int count, Body body) {
  auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < count; i++) body();
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count() / count;
}

template <class Peer>
void AnswerRequests(Peer& peer) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  std::printf("{\"version\": \"g++ %s, CUDA %d.%d headers\"}\n", __VERSION__, CUDA_VERSION / 1000,
              CUDA_VERSION % 1000 / 10);
  std::string work, mode;
  size_t bytes;
  int count;
  while (std::cin >> work >> bytes >> count >> mode) {
    try {
      std::printf("{\"value\": %.3f}\n", peer.Run(work, bytes, count, mode == "verify"));
    } catch (const std::exception& error) {
      std::printf("{\"error\": \"%s\"}\n", error.what());
    }
  }
}
