// Communicators as JavaScript sees them.
#include "communicator.h"
#include "environment.h"

namespace cuda_sys {
namespace {

using CommunicatorRef = Napi::External<std::shared_ptr<Communicator>>;

const std::shared_ptr<Communicator>& CommunicatorArgument(const Napi::Value& value) {
  return *value.As<CommunicatorRef>().Data();
}

int IntArgument(const Napi::Value& value) { return value.As<Napi::Number>().Int32Value(); }

template <class... Values>
Napi::Value ArrayOf(Napi::Env env, const Values&... values) {
  auto array = Napi::Array::New(env);
  (array.Set(array.Length(), values), ...);
  return array;
}

// (calls, device, timeout, ticket)
Napi::Value OpenCommunicator(Info info) {
  auto communicator = std::make_shared<Communicator>(Communicator::Settings{
      CallsArgument<CommunicatorCalls>(info[0]), IntArgument(info[1]),
      std::chrono::milliseconds(CountArgument(info[2])), Environment::Of(info).completions, CountArgument(info[3])});
  return CommunicatorRef::New(info.Env(), new std::shared_ptr<Communicator>(communicator),
                              [](Napi::Env, std::shared_ptr<Communicator>* held) { delete held; });
}

}  // namespace

void InitCommunicators(Napi::Object exports) {
  // The first argument of each of these is the communicator.
  auto method = [&](const char* name, auto call) {
    Define(exports, name, [call](Info info) { return call(*CommunicatorArgument(info[0]), info); });
  };
  method("joinCommunicator", [](Communicator& self, Info info) {
    self.Join(*static_cast<NcclId*>(DataOf(info.Env(), info[1])), IntArgument(info[2]), IntArgument(info[3]));
  });
  method("splitCommunicator", [](Communicator& self, Info info) {
    self.Split(CommunicatorArgument(info[1]), IntArgument(info[2]), IntArgument(info[3]));
  });
  method("describeCommunicator", [](Communicator& self, Info info) {
    return ArrayOf(info.Env(), Napi::BigInt::New(info.Env(), self.handle), self.rank, self.size);
  });
  method("enterCommunicator", [](Communicator& self, Info info) {
    return self.Enter(AddressArgument(info[1]), IntArgument(info[2])) ? static_cast<double>(self.Queued()) : -1;
  });
  method("leaveCommunicator", [](Communicator& self, Info) { self.Leave(); });
  method("endCommunicatorRun", [](Communicator& self, Info) { self.EndRun(); });
  method("finishedCollectives", [](Communicator& self, Info) { return self.Finished(); });
  method("failCommunicator", [](Communicator& self, Info info) {
    const int status = IntArgument(info[1]);
    status == kSuccess ? self.Fail({Communicator::kAborted}) : self.FailInNccl(status);
  });
  method("communicatorFailure", [](Communicator& self, Info info) {
    const auto failure = self.GetFailure();
    if (!failure) return info.Env().Undefined();
    return ArrayOf(info.Env(), static_cast<int>(failure->reason), failure->status, failure->text);
  });
  method("dependOnCommunicator",
         [](Communicator& self, Info info) { self.DependOn(*CommunicatorArgument(info[1]), CountArgument(info[2])); });
  method("abandonCollectives", [](Communicator& self, Info) { self.Abandon(); });
  method("closeCommunicator", [](Communicator& self, Info) { self.Close(false); });
  Define(exports, "openCommunicator", OpenCommunicator);
  Define(exports, "noteExitCode",
         [](Info info) { *Environment::Of(info).exit_code = info[0].ToNumber().Int32Value(); });
  Define(exports, "longestCollectiveWait", [](Info info) {
    const auto wait = Communicator::LongestWait(IntArgument(info[0]));
    return wait ? std::chrono::duration<double, std::milli>(*wait).count() : -1;
  });
  Define(exports, "hasCollectivesInFlight", [](Info) { return Communicator::AnyInFlight(); });
  Define(exports, "waitForCollectives",
         [](Info info) { return Communicator::AwaitAll(std::chrono::milliseconds(CountArgument(info[0]))); });
}

}  // namespace cuda_sys
