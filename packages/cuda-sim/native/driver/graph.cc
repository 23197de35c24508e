#include "graph.h"

#include "capture.h"
#include "handles.h"
#include "stream.h"

namespace cuda_sim::driver {
namespace {

std::shared_ptr<Graph> GetGraph(CUgraph handle) { return Handles<Graph>::Get(handle, CUDA_ERROR_INVALID_VALUE); }

std::shared_ptr<ExecutableGraph> GetExecutable(CUgraphExec handle) {
  auto executable = Handles<ExecutableGraph>::Get(handle, CUDA_ERROR_INVALID_VALUE);
  executable->context->device->CheckHealthy();
  return executable;
}

CUgraphNodeType NodeType(const Node& node) {
  switch (node.work.kind) {
    case WorkKind::kKernel:
      return CU_GRAPH_NODE_TYPE_KERNEL;
    case WorkKind::kCopy:
      return CU_GRAPH_NODE_TYPE_MEMCPY;
    case WorkKind::kFill:
      return CU_GRAPH_NODE_TYPE_MEMSET;
    case WorkKind::kHostFunction:
      return CU_GRAPH_NODE_TYPE_HOST;
    default:
      return CU_GRAPH_NODE_TYPE_EMPTY;
  }
}

CUgraphExecUpdateResult CompareNodes(const Node& before, const Node& after) {
  if (before.dependencies != after.dependencies) return CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED;
  if (before.work.kind != after.work.kind) return CU_GRAPH_EXEC_UPDATE_ERROR_NODE_TYPE_CHANGED;
  if (before.work.signature == after.work.signature) return CU_GRAPH_EXEC_UPDATE_SUCCESS;
  return before.work.kind == WorkKind::kKernel ? CU_GRAPH_EXEC_UPDATE_ERROR_ATTRIBUTES_CHANGED
                                               : CU_GRAPH_EXEC_UPDATE_ERROR_PARAMETERS_CHANGED;
}

void ListNodes(CUgraph handle, bool only_roots, CUgraphNode* nodes, size_t* count) {
  size_t capacity = Out(count), found = 0;
  for (const Node& node : GetGraph(handle)->nodes) {
    if (only_roots && !node.dependencies.empty()) continue;
    if (nodes && found == capacity) break;
    if (nodes) nodes[found] = reinterpret_cast<CUgraphNode>(node.handle);
    found++;
  }
  if (nodes) std::fill(nodes + found, nodes + capacity, nullptr);
  *count = found;
}

}  // namespace
}  // namespace cuda_sim::driver

using namespace cuda_sim::driver;

CUresult cuGraphCreate(CUgraph* handle, unsigned flags) {
  return Call([&] {
    Require(handle && flags == 0);
    *handle = Handles<Graph>::Add<CUgraph>(std::make_shared<Graph>());
  });
}

CUresult cuGraphDestroy(CUgraph handle) {
  return Call([&] { Handles<Graph>::Remove(handle, CUDA_ERROR_INVALID_VALUE); });
}

CUresult cuGraphGetNodes(CUgraph handle, CUgraphNode* nodes, size_t* count) {
  return Call([&] { ListNodes(handle, false, nodes, count); });
}

CUresult cuGraphGetRootNodes(CUgraph handle, CUgraphNode* nodes, size_t* count) {
  return Call([&] { ListNodes(handle, true, nodes, count); });
}

CUresult cuGraphNodeGetType(CUgraphNode handle, CUgraphNodeType* type) {
  return Call([&] {
    for (auto& [key, graph] : Handles<Graph>::All()) {
      for (const Node& node : graph->nodes) {
        if (node.handle != reinterpret_cast<uint64_t>(handle)) continue;
        Out(type) = NodeType(node);
        return;
      }
    }
    Fail(CUDA_ERROR_INVALID_VALUE);
  });
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* handle, CUgraph graph, unsigned long long flags) {
  return Call([&] {
    Context& context = CurrentContext();
    Require(handle && flags < 16 && !(flags & CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD));
    if (flags & CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH) Refuse("launching graphs from the device");
    ForbidDuringCapture();
    auto executable = std::make_shared<ExecutableGraph>(ExecutableGraph{&context, GetGraph(graph)->nodes, flags});
    *handle = Handles<ExecutableGraph>::Add<CUgraphExec>(executable);
  });
}

CUresult cuGraphExecDestroy(CUgraphExec handle) {
  return Call([&] {
    ForbidDuringCapture();
    Handles<ExecutableGraph>::Remove(handle, CUDA_ERROR_INVALID_VALUE);
  });
}

CUresult cuGraphExecUpdate(CUgraphExec handle, CUgraph graph, CUgraphExecUpdateResultInfo* info) {
  return Call([&] {
    auto executable = GetExecutable(handle);
    const std::vector<Node>& nodes = GetGraph(graph)->nodes;
    Out(info) = {CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED, nullptr, nullptr};
    Require(nodes.size() == executable->nodes.size(), CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE);
    info->result = CU_GRAPH_EXEC_UPDATE_SUCCESS;
    for (size_t index = 0; index < nodes.size(); index++) {
      info->result = CompareNodes(executable->nodes[index], nodes[index]);
      if (info->result == CU_GRAPH_EXEC_UPDATE_SUCCESS) continue;
      info->errorNode = reinterpret_cast<CUgraphNode>(nodes[index].handle);
      Fail(CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE);
    }
    executable->nodes = nodes;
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
    OperationPointer start = Enqueue(*stream, {}, {executable->last_launch});
    Operations launched;
    for (const Node& node : executable->nodes) {
      Operations prerequisites{start};
      for (size_t index : node.dependencies) prerequisites.push_back(launched[index]);
      launched.push_back(Submit(*stream->context, prerequisites, node.work));
    }
    executable->last_launch = Enqueue(*stream, {}, launched);
  });
}
