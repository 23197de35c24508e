// The process's record of the holds that are on their way from one thread to another, each with a text that says what
// it is. These tickets are unrelated to those of the completion queue.
#pragma once

#include <optional>
#include <string>

#include "release_list.h"

namespace cuda_sys::tickets {

// What every id of this process starts with. It and the rest are random, so that no mistake names another ticket.
const std::string& Prefix();
// Returns the id.
std::string Issue(const Release& hold, std::string text);
std::optional<std::string> Read(const std::string& id);
// Only the first call for an id gets the hold.
std::optional<Release> Take(const std::string& id);

}  // namespace cuda_sys::tickets
