#pragma once

#include <string>
#include <vector>

#include "image/image.h"
#include "nvrtc/elf_file.h"
#include "nvrtc/log.h"

namespace cuda_sim::nvrtc {

// Lists the kernels and variables of `object`, in which each has a section of its own, at their places in `library`.
// Returns the lowered names of the program's name expressions.
std::vector<std::string> ListContents(const ElfFile& object, const ElfFile& library, const Program& program,
                                      Image* image, Log* log);

}  // namespace cuda_sim::nvrtc
