#include "settings.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <optional>
#include <string_view>

#include "call.h"
#include "control.h"

namespace cuda_sim::driver {
namespace {

struct SettingRule {
  std::string_view name;
  uint64_t Settings::* field;
  uint64_t least, most;
};

constexpr SettingRule kSettingRules[] = {
    {"devices", &Settings::devices, 0, 16},
    {"memory", &Settings::memory, 1 << 20, uint64_t{1} << 40},
    {"pageSize", &Settings::page_size, 4096, 65536},
    {"concurrentManagedAccess", &Settings::concurrent_managed_access, 0, 1},
    {"memoryPools", &Settings::memory_pools, 0, 1},
    {"peerAccess", &Settings::peer_access, 0, 1},
    {"losePeerCopies", &Settings::lose_peer_copies, 0, 1},
    {"seed", &Settings::seed, 0, UINT64_MAX},
    {"lag", &Settings::lag_milliseconds, 0, 60000},
};

struct Configuration {
  Settings settings;
  std::optional<std::string> adopted_text;
};

// Returns what is wrong with the item, or nothing.
std::string ParseItem(std::string_view item, Settings& settings) {
  std::string_view name = item.substr(0, item.find('='));
  std::string_view digits = item.substr(std::min(item.size(), name.size() + 1));
  std::string known;
  for (const SettingRule& rule : kSettingRules) {
    known += (known.empty() ? "" : ", ") + std::string(rule.name);
    if (rule.name != name) continue;
    uint64_t& value = settings.*rule.field;
    auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (error != std::errc() || end != digits.data() + digits.size() || value < rule.least || value > rule.most) {
      return "Use a whole number from " + std::to_string(rule.least) + " to " + std::to_string(rule.most) + ".";
    }
    return rule.field == &Settings::page_size && (value & (value - 1)) ? "Use a power of two." : "";
  }
  return "The settings are " + known + ".";
}

std::string ParseSettings(std::string_view text, Settings& settings) {
  while (!text.empty()) {
    std::string_view item = text.substr(0, text.find(','));
    text.remove_prefix(std::min(text.size(), item.size() + 1));
    item.remove_prefix(std::min(item.size(), item.find_first_not_of(' ')));
    item = item.substr(0, item.find_last_not_of(' ') + 1);
    if (item.empty()) continue;
    std::string advice = ParseItem(item, settings);
    if (!advice.empty()) return "CUDA_SIM has \"" + std::string(item) + "\". " + advice;
  }
  return "";
}

}  // namespace

const Settings& Machine() { return Immortal<Configuration>().settings; }

void LoadSettings() {
  auto& configuration = Immortal<Configuration>();
  const char* variable = std::getenv("CUDA_SIM");
  Settings settings;
  std::string problem = ParseSettings(configuration.adopted_text.value_or(variable ? variable : ""), settings);
  if (!problem.empty()) Explain(CUDA_ERROR_INVALID_VALUE, problem);
  configuration.settings = settings;
}

}  // namespace cuda_sim::driver

void cudaSimConfigure(const char* text, bool adopt, CudaSimVisitor problem, void* user) {
  using namespace cuda_sim::driver;
  Settings settings;
  std::string message = ParseSettings(text, settings);
  if (!message.empty()) return problem(user, message.c_str(), 1);
  std::lock_guard guard(Lock());
  if (adopt) Immortal<Configuration>().adopted_text = text;
}
