// Executable graphs.
#include "capture.h"
#include "graph.h"
#include "handles.h"
#include "stream.h"

namespace cuda_sim::driver {
namespace {

std::shared_ptr<ExecutableGraph> GetExecutable(CUgraphExec handle) {
  auto executable = Handles<ExecutableGraph>::Get(handle, CUDA_ERROR_INVALID_VALUE);
  executable->context->device->CheckHealthy();
  return executable;
}

CUgraphExecUpdateResultInfo CompareGraphs(const Graph& before, const Graph& after);

CUgraphExecUpdateResult CompareNodes(const Node& before, const Node& after) {
  if (before.dependencies != after.dependencies) return CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED;
  if (before.type() != after.type()) return CU_GRAPH_EXEC_UPDATE_ERROR_NODE_TYPE_CHANGED;
  if (before.repeats != after.repeats) return CU_GRAPH_EXEC_UPDATE_ERROR_NOT_SUPPORTED;
  if (before.body) return CompareGraphs(*before.body, *after.body).result;
  if (before.work.signature == after.work.signature) return CU_GRAPH_EXEC_UPDATE_SUCCESS;
  return before.work.kind == WorkKind::kKernel ? CU_GRAPH_EXEC_UPDATE_ERROR_ATTRIBUTES_CHANGED
                                               : CU_GRAPH_EXEC_UPDATE_ERROR_PARAMETERS_CHANGED;
}

CUgraphExecUpdateResultInfo CompareGraphs(const Graph& before, const Graph& after) {
  if (before.nodes.size() != after.nodes.size()) return {CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED, nullptr, nullptr};
  for (size_t index = 0; index < after.nodes.size(); index++) {
    const CUgraphExecUpdateResult result = CompareNodes(before.nodes[index], after.nodes[index]);
    if (result != CU_GRAPH_EXEC_UPDATE_SUCCESS)
      return {result, reinterpret_cast<CUgraphNode>(after.nodes[index].handle), nullptr};
  }
  return {CU_GRAPH_EXEC_UPDATE_SUCCESS, nullptr, nullptr};
}

bool MayBeInBody(const Work& work) {
  if (work.label.has_array || work.communicator) return false;
  return work.kind != WorkKind::kHostFunction && work.kind != WorkKind::kWriteValue;
}

void CheckBodies(const Graph& graph, bool is_in_body) {
  for (const Node& node : graph.nodes) {
    Require(!is_in_body || MayBeInBody(node.work));
    if (node.body) CheckBodies(*node.body, is_in_body || node.condition);
  }
}

// Work that queues more work, or touches the driver's state in another way.
Work ControlWork(std::function<void()> step) {
  return {WorkKind::kHousekeeping, [step = std::move(step)](CUresult) {
            std::lock_guard guard(Lock());
            step();
            return CUDA_SUCCESS;
          }};
}

// A conditional node while it runs.
struct RunningConditional {
  GraphPointer body;
  std::shared_ptr<Condition> condition;
  bool repeats;
  // Held until the last turn is over, or until a fault.
  OperationPointer end;
};

OperationPointer SubmitGraph(const Graph& graph, const OperationPointer& start);

// Each turn is queued only once its test has passed, so an endless loop takes no more memory than one turn.
void TakeTurn(const RunningConditional& running, const OperationPointer& start, bool may_run) {
  if (!may_run || running.condition->value == 0) return Release(running.end);
  auto next = [=] { TakeTurn(running, start, running.repeats); };
  Demand(Submit(*start->context, {SubmitGraph(*running.body, start)}, ControlWork(next)));
}

OperationPointer SubmitConditional(const Node& node, const OperationPointer& start) {
  Context& context = *start->context;
  // It counts as a kernel, so that the device is busy between turns too.
  OperationPointer end = Submit(context, {start}, {WorkKind::kKernel}, true);
  const RunningConditional running{node.body, node.condition, node.repeats, end};
  // Among the prerequisites only so that a demand for the end reaches it.
  end->prerequisites.push_back(Submit(context, {start}, ControlWork([=] { TakeTurn(running, start, true); })));
  return end;
}

// Returns an operation that follows all of the graph's.
OperationPointer SubmitGraph(const Graph& graph, const OperationPointer& start) {
  Context& context = *start->context;
  Operations launched{start};
  for (const Node& node : graph.nodes) {
    Operations prerequisites{start};
    for (size_t index : node.dependencies) prerequisites.push_back(launched[index + 1]);
    OperationPointer operation = Submit(context, prerequisites, node.work);
    if (node.body) operation = node.condition ? SubmitConditional(node, operation) : SubmitGraph(*node.body, operation);
    launched.push_back(std::move(operation));
  }
  return Submit(context, launched);
}

void ListDefaults(const Graph& graph, std::vector<std::shared_ptr<Condition>>& conditions) {
  for (const Node& node : graph.nodes) {
    if (!node.condition) continue;
    if (node.condition->default_value) conditions.push_back(node.condition);
    ListDefaults(*node.body, conditions);
  }
}

// What a launch does first.
Work AssignDefaults(const Graph& graph) {
  std::vector<std::shared_ptr<Condition>> conditions;
  ListDefaults(graph, conditions);
  if (conditions.empty()) return {};
  return ControlWork([=] {
    for (const auto& condition : conditions) condition->value = *condition->default_value;
  });
}

}  // namespace
}  // namespace cuda_sim::driver

using namespace cuda_sim::driver;

CUresult cuGraphInstantiateWithFlags(CUgraphExec* handle, CUgraph graph, unsigned long long flags) {
  return Call([&] {
    Context& context = CurrentContext();
    Require(handle && flags < 16 && !(flags & CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD));
    if (flags & CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH) Refuse("launching graphs from the device");
    ForbidDuringCapture();
    CheckBodies(GetGraph(graph), false);
    auto executable = std::make_shared<ExecutableGraph>(ExecutableGraph{&context, GetGraph(graph).Clone()});
    *handle = Handles<ExecutableGraph>::Add<CUgraphExec>(executable);
  });
}

CUresult cuGraphExecDestroy(CUgraphExec handle) {
  return Call([&] {
    ForbidDuringCapture();
    Handles<ExecutableGraph>::Remove(handle, CUDA_ERROR_INVALID_VALUE);
  });
}

CUresult cuGraphExecUpdate(CUgraphExec handle, CUgraph graph_handle, CUgraphExecUpdateResultInfo* info) {
  return Call([&] {
    auto executable = GetExecutable(handle);
    const Graph& graph = GetGraph(graph_handle);
    Out(info) = CompareGraphs(*executable->graph, graph);
    Require(info->result == CU_GRAPH_EXEC_UPDATE_SUCCESS, CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE);
    executable->graph = graph.Clone();
  });
}

CUresult cuGraphUpload(CUgraphExec handle, CUstream stream_handle) {
  return Call([&] {
    auto executable = GetExecutable(handle);
    StreamPointer stream = GetStream(stream_handle);
    ForbidCapturing(*stream);
    executable->last_launch = Enqueue(*stream, {}, {executable->last_launch});
  });
}

CUresult cuGraphLaunch(CUgraphExec handle, CUstream stream_handle) {
  return Call([&] {
    auto executable = GetExecutable(handle);
    StreamPointer stream = GetStream(stream_handle);
    ForbidCapturing(*stream);
    OperationPointer start = Enqueue(*stream, AssignDefaults(*executable->graph), {executable->last_launch});
    executable->last_launch = Enqueue(*stream, {}, {SubmitGraph(*executable->graph, start)});
  });
}
