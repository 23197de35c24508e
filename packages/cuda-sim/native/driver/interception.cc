#include "interception.h"

#include <map>
#include <string_view>
#include <vector>

#include "call.h"
#include "control.h"

namespace cuda_sim::driver {
namespace {

struct PlannedFailure {
  std::string function;
  uint64_t calls_left;
  int code;
};

struct Interceptors {
  uint64_t last_id = 0;
  std::map<uint64_t, PlannedFailure> failures;
  std::map<uint64_t, std::vector<std::string_view>> traces;
};

std::string_view WithoutVersion(std::string_view symbol) { return symbol.substr(0, symbol.rfind("_v")); }

}  // namespace

int Intercept(const char* function) {
  auto& state = Immortal<Interceptors>();
  if (state.failures.empty() && state.traces.empty()) return 0;
  std::string_view name = WithoutVersion(function);
  for (auto& [id, trace] : state.traces) trace.push_back(name);
  int code = 0;
  for (auto& [id, failure] : state.failures) {
    if (failure.calls_left > 0 && failure.function == name && --failure.calls_left == 0) code = failure.code;
  }
  return code;
}

}  // namespace cuda_sim::driver

using namespace cuda_sim::driver;

uint64_t cudaSimFailCall(const char* function, uint64_t nth, int code) {
  std::lock_guard guard(Lock());
  auto& state = Immortal<Interceptors>();
  std::string name(WithoutVersion(function));
  if (name == "cuGraphInstantiate") name += "WithFlags";
  state.failures[++state.last_id] = {name, nth, code};
  return state.last_id;
}

bool cudaSimFailureFired(uint64_t failure, bool cancel) {
  std::lock_guard guard(Lock());
  auto& failures = Immortal<Interceptors>().failures;
  auto found = failures.find(failure);
  if (found == failures.end()) return false;
  bool fired = found->second.calls_left == 0;
  if (cancel) failures.erase(found);
  return fired;
}

uint64_t cudaSimStartTrace() {
  std::lock_guard guard(Lock());
  auto& state = Immortal<Interceptors>();
  state.traces[++state.last_id];
  return state.last_id;
}

void cudaSimStopTrace(uint64_t trace, CudaSimVisitor visit, void* user) {
  std::unique_lock guard(Lock());
  auto entry = Immortal<Interceptors>().traces.extract(trace);
  guard.unlock();
  if (!entry) return;
  for (std::string_view name : entry.mapped()) visit(user, std::string(name).c_str(), 1);
}

int cudaSimIntercept(const char* function) {
  std::lock_guard guard(Lock());
  return Intercept(function);
}
