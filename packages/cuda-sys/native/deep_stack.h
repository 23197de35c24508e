// Threads for calls that recurse as deeply as their input is nested, as a compiler does.
#pragma once

#include <cstddef>
#include <functional>

namespace cuda_sys {

// As StartLibraryThread, with a stack of `stack_bytes`, or less where address space is short. Only the part
// that is used takes memory.
void StartDeepThread(size_t stack_bytes, std::function<void()> work);

// Runs `call` on such a thread, and returns false if it ran out of stack. It is then cut off where it was, and
// still holds whatever locks it had.
bool RunWithinStack(const std::function<void()>& call);

}  // namespace cuda_sys
