// Graphs and their nodes, and building them.
#include "graph.h"

#include <span>

#include "handles.h"
#include "launch.h"

namespace cuda_sim::driver {
namespace {

struct NodePlace {
  const Graph* graph;
  size_t index;
};

// What exists, by handle. Of the graphs, `Handles<Graph>` has only those that the caller has to destroy.
struct GraphIndex {
  std::map<uint64_t, Graph*> graphs;
  std::map<uint64_t, NodePlace> nodes;
  std::map<uint64_t, std::shared_ptr<Condition>> conditions;
};

GraphIndex& TheGraphIndex() { return Immortal<GraphIndex>(); }

template <class Value, class Handle>
Value FindByHandle(const std::map<uint64_t, Value>& values, Handle handle) {
  auto found = values.find((uint64_t)handle);
  if (found == values.end()) FailOnHandle((uint64_t)handle, CUDA_ERROR_INVALID_VALUE);
  return found->second;
}

void AddGraphNode(CUgraphNode* handle, CUgraph graph_handle, const CUgraphNode* dependencies, size_t count, Node node) {
  Graph& graph = GetGraph(graph_handle);
  Require(handle);
  node.dependencies = graph.IndicesOf(dependencies, count);
  const size_t index = graph.Add(std::move(node));
  *handle = reinterpret_cast<CUgraphNode>(graph.nodes[index].handle);
}

}  // namespace

CUgraphNodeType Node::type() const {
  if (body) return condition ? CU_GRAPH_NODE_TYPE_CONDITIONAL : CU_GRAPH_NODE_TYPE_GRAPH;
  switch (work.kind) {
    case WorkKind::kKernel:
      return CU_GRAPH_NODE_TYPE_KERNEL;
    case WorkKind::kCopy:
      return CU_GRAPH_NODE_TYPE_MEMCPY;
    case WorkKind::kFill:
      return CU_GRAPH_NODE_TYPE_MEMSET;
    case WorkKind::kWriteValue:
      return CU_GRAPH_NODE_TYPE_BATCH_MEM_OP;
    case WorkKind::kHostFunction:
      return CU_GRAPH_NODE_TYPE_HOST;
    default:
      return CU_GRAPH_NODE_TYPE_EMPTY;
  }
}

Graph::Graph() : handle(reinterpret_cast<CUgraph>(NewHandle())) {
  TheGraphIndex().graphs[reinterpret_cast<uint64_t>(handle)] = this;
}

Graph::~Graph() {
  GraphIndex& index = TheGraphIndex();
  index.graphs.erase(reinterpret_cast<uint64_t>(handle));
  for (const Node& node : nodes) index.nodes.erase(node.handle);
  for (uint64_t condition : conditions) index.conditions.erase(condition);
}

size_t Graph::Add(Node node) {
  node.handle = NewHandle();
  TheGraphIndex().nodes[node.handle] = {this, nodes.size()};
  nodes.push_back(std::move(node));
  return nodes.size() - 1;
}

std::set<size_t> Graph::IndicesOf(const CUgraphNode* handles, size_t count) const {
  Require(handles || count == 0);
  std::set<size_t> indices;
  for (CUgraphNode node : std::span(handles, count)) {
    const NodePlace place = FindByHandle(TheGraphIndex().nodes, node);
    Require(place.graph == this && indices.insert(place.index).second);
  }
  return indices;
}

GraphPointer Graph::Clone() const {
  auto clone = std::make_shared<Graph>();
  for (Node node : nodes) {
    if (node.body) node.body = node.body->Clone();
    clone->Add(std::move(node));
  }
  return clone;
}

Graph& GetGraph(CUgraph handle) { return *FindByHandle(TheGraphIndex().graphs, handle); }

const Node& GetNode(CUgraphNode handle) {
  const NodePlace place = FindByHandle(TheGraphIndex().nodes, handle);
  return place.graph->nodes[place.index];
}

std::shared_ptr<Condition> GetCondition(CUgraphConditionalHandle handle) {
  return FindByHandle(TheGraphIndex().conditions, handle);
}

CUgraph GiveToCaller(GraphPointer graph) {
  const auto key = reinterpret_cast<uint64_t>(graph->handle);
  return Handles<Graph>::Add<CUgraph>(std::move(graph), key);
}

}  // namespace cuda_sim::driver

using namespace cuda_sim::driver;

CUresult cuGraphCreate(CUgraph* handle, unsigned flags) {
  return Call([&] {
    Require(handle && flags == 0);
    *handle = GiveToCaller(std::make_shared<Graph>());
  });
}

CUresult cuGraphDestroy(CUgraph handle) {
  return Call([&] { Handles<Graph>::Remove(handle, CUDA_ERROR_INVALID_VALUE); });
}

CUresult cuGraphAddKernelNode(CUgraphNode* handle, CUgraph graph, const CUgraphNode* dependencies, size_t count,
                              const CUDA_KERNEL_NODE_PARAMS* parameters) {
  return Call([&] {
    const CUDA_KERNEL_NODE_PARAMS& launch = Out(parameters);
    const CUlaunchConfig config{
        launch.gridDimX,  launch.gridDimY,       launch.gridDimZ, launch.blockDimX, launch.blockDimY,
        launch.blockDimZ, launch.sharedMemBytes, nullptr,         nullptr,          0};
    Work work = KernelWork(launch.func, CurrentContext(), config, launch.kernelParams, launch.extra);
    AddGraphNode(handle, graph, dependencies, count, {std::move(work)});
  });
}

CUresult cuGraphAddChildGraphNode(CUgraphNode* handle, CUgraph graph, const CUgraphNode* dependencies, size_t count,
                                  CUgraph child_handle) {
  return Call([&] {
    const Graph& child = GetGraph(child_handle);
    Require(std::ranges::none_of(child.nodes, [](const Node& node) { return node.condition != nullptr; }),
            CUDA_ERROR_NOT_SUPPORTED);
    AddGraphNode(handle, graph, dependencies, count, {.body = child.Clone()});
  });
}

CUresult cuGraphConditionalHandleCreate(CUgraphConditionalHandle* handle, CUgraph graph_handle, CUcontext context,
                                        unsigned default_value, unsigned flags) {
  return Call([&] {
    Graph& graph = GetGraph(graph_handle);
    GetContext(context);
    Require(handle && flags <= CU_GRAPH_COND_ASSIGN_DEFAULT);
    auto condition = std::make_shared<Condition>();
    if (flags) condition->default_value = default_value;
    *handle = graph.conditions.emplace_back(NewHandle());
    TheGraphIndex().conditions[*handle] = std::move(condition);
  });
}

CUresult cuGraphAddNode(CUgraphNode* handle, CUgraph graph, const CUgraphNode* dependencies,
                        const CUgraphEdgeData* edge_data, size_t count, CUgraphNodeParams* parameters) {
  return Call([&] {
    if (Out(parameters).type != CU_GRAPH_NODE_TYPE_CONDITIONAL || edge_data)
      Refuse("cuGraphAddNode for anything but a conditional node with plain edges");
    CUDA_CONDITIONAL_NODE_PARAMS& conditional = parameters->conditional;
    if (conditional.type > CU_GRAPH_COND_TYPE_WHILE || conditional.size != 1)
      Refuse("conditional nodes with several bodies");
    auto body = std::make_shared<Graph>();
    const bool repeats = conditional.type == CU_GRAPH_COND_TYPE_WHILE;
    AddGraphNode(handle, graph, dependencies, count,
                 {.body = body, .condition = GetCondition(conditional.handle), .repeats = repeats});
    conditional.phGraph_out = &body->handle;
  });
}
