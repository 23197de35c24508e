#pragma once

#include <ucontext.h>

namespace cuda_sim::executor {

// A GPU divides by zero, and the least integer by -1, without a fault. Completes the x86 division that has just
// trapped in `context`: all ones for the first, the wrapped quotient for the second. False if it was no division.
bool CompleteDivision(ucontext_t* context);

}  // namespace cuda_sim::executor
