// The host's side of a transfer: the operations that differ between systems.
#pragma once

#include <cstddef>
#include <cstdint>

namespace cuda_sys {

constexpr size_t kHugePage = 2 << 20;

// memcpy, but avoiding an alignment at which it is slow on AMD's processors.
void CopyBytes(uint8_t* target, const uint8_t* source, size_t bytes);

// As CopyBytes, but bypassing the cache where the processor can, which saves fetching the target first.
void StreamBytes(uint8_t* target, const uint8_t* source, size_t bytes);

// Asks for huge pages under memory that is about to be written for the first time.
void PreferHugePages(uint8_t* memory, size_t bytes);

constexpr int kEndOfFile = -1;

// Reads exactly `bytes`. Returns 0, kEndOfFile, or the system's error number.
int ReadExactly(int file, uint8_t* target, size_t bytes, uint64_t position);

}  // namespace cuda_sys
