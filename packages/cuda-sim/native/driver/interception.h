#pragma once

namespace cuda_sim::driver {

// Adds the call to every open trace. Returns the code that a test wants it to fail with, or 0.
int Intercept(const char* function);

}  // namespace cuda_sim::driver
