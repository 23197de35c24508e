#include "event.h"

#include "capture.h"
#include "handles.h"
#include "managed.h"
#include "pool.h"

namespace cuda_sim::driver {
namespace {

std::shared_ptr<Event> GetEvent(CUevent handle) {
  auto event = Handles<Event>::Get(handle);
  event->context->device->CheckHealthy();
  return event;
}

std::shared_ptr<Event> ObservableEvent(CUevent handle) {
  auto event = GetEvent(handle);
  if (event->capture) {
    Require(event->capture->active);
    Invalidate(*event->capture, CUDA_ERROR_CAPTURED_EVENT);
  }
  return event;
}

void RecordEvent(CUevent handle, CUstream stream_handle) {
  AwaitContextLock(*GetEvent(handle)->context);
  auto event = GetEvent(handle);
  StreamPointer stream = GetStream(stream_handle);
  Require(event->context == stream->context, CUDA_ERROR_INVALID_HANDLE);
  if (stream->capture) CheckCaptureValid(*stream->capture);
  event->recorded = stream->capture ? nullptr : Enqueue(*stream, {});
  event->stream_id = stream->id;
  event->capture = stream->capture;
  event->frontier = stream->frontier;
}

CUresult ElapsedTime(float* milliseconds, CUevent start_handle, CUevent end_handle) {
  Require(milliseconds, CUDA_ERROR_INVALID_HANDLE);
  auto start = ObservableEvent(start_handle), end = ObservableEvent(end_handle);
  Require(start->recorded && end->recorded && start->context == end->context, CUDA_ERROR_INVALID_HANDLE);
  Require(!((start->flags | end->flags) & CU_EVENT_DISABLE_TIMING), CUDA_ERROR_INVALID_HANDLE);
  Demand(start->recorded);
  Demand(end->recorded);
  if (!start->recorded->done || !end->recorded->done) return CUDA_ERROR_NOT_READY;
  *milliseconds = std::chrono::duration<float, std::milli>(end->recorded->finished - start->recorded->finished).count();
  return CUDA_SUCCESS;
}

}  // namespace
}  // namespace cuda_sim::driver

using namespace cuda_sim::driver;

CUresult cuEventCreate(CUevent* handle, unsigned flags) {
  return Call([&] {
    Context& context = ClaimContext();
    Require(handle && flags < 2 * CU_EVENT_INTERPROCESS);
    Require(!(flags & CU_EVENT_INTERPROCESS) || (flags & CU_EVENT_DISABLE_TIMING));
    *handle = Handles<Event>::Add<CUevent>(std::make_shared<Event>(Event{&context, flags}));
  });
}

CUresult cuEventDestroy(CUevent handle) {
  return Call([&] {
    GetEvent(handle);
    Handles<Event>::Remove(handle);
  });
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  return Call([&] { RecordEvent(event, stream); });
}

CUresult cuEventRecordWithFlags(CUevent event, CUstream stream, unsigned flags) {
  return Call([&] {
    Require(flags <= CU_EVENT_RECORD_EXTERNAL);
    if (flags) {
      Require(GetStream(stream)->capture != nullptr, CUDA_ERROR_ILLEGAL_STATE);
      Refuse("event nodes in graphs");
    }
    RecordEvent(event, stream);
  });
}

CUresult cuEventQuery(CUevent handle) {
  return Call([&] {
    auto event = ObservableEvent(handle);
    ForbidDuringCapture();
    Demand(event->recorded);
    if (!IsDone(event->recorded)) return CUDA_ERROR_NOT_READY;
    NoteSynchronized();
    return CUDA_SUCCESS;
  });
}

CUresult cuEventSynchronize(CUevent handle) {
  return Call([&] {
    auto event = ObservableEvent(handle);
    ForbidDuringCapture();
    auto [stream_id, recorded] = std::pair(event->stream_id, event->recorded);
    Await(recorded);
    SettleFrees(stream_id, recorded);
    AfterSynchronizing(*event->context);
  });
}

CUresult cuEventElapsedTime_v2(float* milliseconds, CUevent start, CUevent end) {
  return Call([&] { return ElapsedTime(milliseconds, start, end); });
}

// The symbol of drivers before 12.8.
#undef cuEventElapsedTime
CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  return Call([&] { return ElapsedTime(milliseconds, start, end); });
}

CUresult cuStreamWaitEvent(CUstream stream_handle, CUevent event_handle, unsigned flags) {
  return Call([&] {
    StreamPointer stream = GetStream(stream_handle);
    auto event = GetEvent(event_handle);
    Require(flags <= CU_EVENT_WAIT_EXTERNAL);
    if (flags) {
      Require(stream->capture != nullptr, CUDA_ERROR_ILLEGAL_STATE);
      Refuse("event nodes in graphs");
    }
    if (event->capture) return JoinCapture(*stream, event->capture, event->frontier);
    if (stream->capture && event->recorded) Invalidate(*stream->capture, CUDA_ERROR_STREAM_CAPTURE_ISOLATION);
    if (!stream->capture) Enqueue(*stream, {}, {event->recorded});
  });
}
