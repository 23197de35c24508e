// cudaDeviceProp is filled from the driver's answers, so the two cannot disagree.
#include "call.h"

namespace cuda_sim::runtime {
namespace {

CUresult ReadDeviceProperties(cudaDeviceProp& properties, int device) {
  CUresult status = cuDeviceGetName(properties.name, sizeof properties.name, device);
  if (status == CUDA_SUCCESS) status = cuDeviceGetUuid(&properties.uuid, device);
  if (status == CUDA_SUCCESS) status = cuDeviceTotalMem(&properties.totalGlobalMem, device);
  auto read = [&](int attribute) {
    int value = 0;
    if (status == CUDA_SUCCESS)
      status = cuDeviceGetAttribute(&value, static_cast<CUdevice_attribute>(attribute), device);
    return value;
  };
  properties.sharedMemPerBlock = read(cudaDevAttrMaxSharedMemoryPerBlock);
  properties.regsPerBlock = read(cudaDevAttrMaxRegistersPerBlock);
  properties.warpSize = read(cudaDevAttrWarpSize);
  properties.memPitch = read(cudaDevAttrMaxPitch);
  properties.maxThreadsPerBlock = read(cudaDevAttrMaxThreadsPerBlock);
  properties.maxThreadsDim[0] = read(cudaDevAttrMaxBlockDimX);
  properties.maxThreadsDim[1] = read(cudaDevAttrMaxBlockDimY);
  properties.maxThreadsDim[2] = read(cudaDevAttrMaxBlockDimZ);
  properties.maxGridSize[0] = read(cudaDevAttrMaxGridDimX);
  properties.maxGridSize[1] = read(cudaDevAttrMaxGridDimY);
  properties.maxGridSize[2] = read(cudaDevAttrMaxGridDimZ);
  properties.totalConstMem = read(cudaDevAttrTotalConstantMemory);
  properties.major = read(cudaDevAttrComputeCapabilityMajor);
  properties.minor = read(cudaDevAttrComputeCapabilityMinor);
  properties.textureAlignment = read(cudaDevAttrTextureAlignment);
  properties.texturePitchAlignment = read(cudaDevAttrTexturePitchAlignment);
  properties.multiProcessorCount = read(cudaDevAttrMultiProcessorCount);
  properties.integrated = read(cudaDevAttrIntegrated);
  properties.canMapHostMemory = read(cudaDevAttrCanMapHostMemory);
  properties.maxTexture1DMipmap = read(cudaDevAttrMaxTexture1DMipmappedWidth);
  properties.maxTexture2DMipmap[0] = read(cudaDevAttrMaxTexture2DMipmappedWidth);
  properties.maxTexture2DMipmap[1] = read(cudaDevAttrMaxTexture2DMipmappedHeight);
  properties.maxTexture2DLinear[0] = read(cudaDevAttrMaxTexture2DLinearWidth);
  properties.maxTexture2DLinear[1] = read(cudaDevAttrMaxTexture2DLinearHeight);
  properties.maxTexture2DLinear[2] = read(cudaDevAttrMaxTexture2DLinearPitch);
  properties.maxTexture2DGather[0] = read(cudaDevAttrMaxTexture2DGatherWidth);
  properties.maxTexture2DGather[1] = read(cudaDevAttrMaxTexture2DGatherHeight);
  properties.maxTexture3DAlt[0] = read(cudaDevAttrMaxTexture3DWidthAlt);
  properties.maxTexture3DAlt[1] = read(cudaDevAttrMaxTexture3DHeightAlt);
  properties.maxTexture3DAlt[2] = read(cudaDevAttrMaxTexture3DDepthAlt);
  properties.maxTexture1D = read(cudaDevAttrMaxTexture1DWidth);
  properties.maxTexture2D[0] = read(cudaDevAttrMaxTexture2DWidth);
  properties.maxTexture2D[1] = read(cudaDevAttrMaxTexture2DHeight);
  properties.maxTexture3D[0] = read(cudaDevAttrMaxTexture3DWidth);
  properties.maxTexture3D[1] = read(cudaDevAttrMaxTexture3DHeight);
  properties.maxTexture3D[2] = read(cudaDevAttrMaxTexture3DDepth);
  properties.maxTextureCubemap = read(cudaDevAttrMaxTextureCubemapWidth);
  properties.maxTexture1DLayered[0] = read(cudaDevAttrMaxTexture1DLayeredWidth);
  properties.maxTexture1DLayered[1] = read(cudaDevAttrMaxTexture1DLayeredLayers);
  properties.maxTexture2DLayered[0] = read(cudaDevAttrMaxTexture2DLayeredWidth);
  properties.maxTexture2DLayered[1] = read(cudaDevAttrMaxTexture2DLayeredHeight);
  properties.maxTexture2DLayered[2] = read(cudaDevAttrMaxTexture2DLayeredLayers);
  properties.maxTextureCubemapLayered[0] = read(cudaDevAttrMaxTextureCubemapLayeredWidth);
  properties.maxTextureCubemapLayered[1] = read(cudaDevAttrMaxTextureCubemapLayeredLayers);
  properties.maxSurface1D = read(cudaDevAttrMaxSurface1DWidth);
  properties.maxSurface2D[0] = read(cudaDevAttrMaxSurface2DWidth);
  properties.maxSurface2D[1] = read(cudaDevAttrMaxSurface2DHeight);
  properties.maxSurface3D[0] = read(cudaDevAttrMaxSurface3DWidth);
  properties.maxSurface3D[1] = read(cudaDevAttrMaxSurface3DHeight);
  properties.maxSurface3D[2] = read(cudaDevAttrMaxSurface3DDepth);
  properties.maxSurfaceCubemap = read(cudaDevAttrMaxSurfaceCubemapWidth);
  properties.maxSurface1DLayered[0] = read(cudaDevAttrMaxSurface1DLayeredWidth);
  properties.maxSurface1DLayered[1] = read(cudaDevAttrMaxSurface1DLayeredLayers);
  properties.maxSurface2DLayered[0] = read(cudaDevAttrMaxSurface2DLayeredWidth);
  properties.maxSurface2DLayered[1] = read(cudaDevAttrMaxSurface2DLayeredHeight);
  properties.maxSurface2DLayered[2] = read(cudaDevAttrMaxSurface2DLayeredLayers);
  properties.maxSurfaceCubemapLayered[0] = read(cudaDevAttrMaxSurfaceCubemapLayeredWidth);
  properties.maxSurfaceCubemapLayered[1] = read(cudaDevAttrMaxSurfaceCubemapLayeredLayers);
  properties.surfaceAlignment = read(cudaDevAttrSurfaceAlignment);
  properties.concurrentKernels = read(cudaDevAttrConcurrentKernels);
  properties.ECCEnabled = read(cudaDevAttrEccEnabled);
  properties.pciBusID = read(cudaDevAttrPciBusId);
  properties.pciDeviceID = read(cudaDevAttrPciDeviceId);
  properties.pciDomainID = read(cudaDevAttrPciDomainId);
  properties.tccDriver = read(cudaDevAttrTccDriver);
  properties.asyncEngineCount = read(cudaDevAttrAsyncEngineCount);
  properties.unifiedAddressing = read(cudaDevAttrUnifiedAddressing);
  properties.memoryBusWidth = read(cudaDevAttrGlobalMemoryBusWidth);
  properties.l2CacheSize = read(cudaDevAttrL2CacheSize);
  properties.persistingL2CacheMaxSize = read(cudaDevAttrMaxPersistingL2CacheSize);
  properties.maxThreadsPerMultiProcessor = read(cudaDevAttrMaxThreadsPerMultiProcessor);
  properties.streamPrioritiesSupported = read(cudaDevAttrStreamPrioritiesSupported);
  properties.globalL1CacheSupported = read(cudaDevAttrGlobalL1CacheSupported);
  properties.localL1CacheSupported = read(cudaDevAttrLocalL1CacheSupported);
  properties.sharedMemPerMultiprocessor = read(cudaDevAttrMaxSharedMemoryPerMultiprocessor);
  properties.regsPerMultiprocessor = read(cudaDevAttrMaxRegistersPerMultiprocessor);
  properties.managedMemory = read(cudaDevAttrManagedMemory);
  properties.isMultiGpuBoard = read(cudaDevAttrIsMultiGpuBoard);
  properties.multiGpuBoardGroupID = read(cudaDevAttrMultiGpuBoardGroupID);
  properties.hostNativeAtomicSupported = read(cudaDevAttrHostNativeAtomicSupported);
  properties.pageableMemoryAccess = read(cudaDevAttrPageableMemoryAccess);
  properties.concurrentManagedAccess = read(cudaDevAttrConcurrentManagedAccess);
  properties.computePreemptionSupported = read(cudaDevAttrComputePreemptionSupported);
  properties.canUseHostPointerForRegisteredMem = read(cudaDevAttrCanUseHostPointerForRegisteredMem);
  properties.cooperativeLaunch = read(cudaDevAttrCooperativeLaunch);
  properties.sharedMemPerBlockOptin = read(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  properties.pageableMemoryAccessUsesHostPageTables = read(cudaDevAttrPageableMemoryAccessUsesHostPageTables);
  properties.directManagedMemAccessFromHost = read(cudaDevAttrDirectManagedMemAccessFromHost);
  properties.maxBlocksPerMultiProcessor = read(cudaDevAttrMaxBlocksPerMultiprocessor);
  properties.accessPolicyMaxWindowSize = read(cudaDevAttrMaxAccessPolicyWindowSize);
  properties.reservedSharedMemPerBlock = read(cudaDevAttrReservedSharedMemoryPerBlock);
  properties.hostRegisterSupported = read(cudaDevAttrHostRegisterSupported);
  properties.sparseCudaArraySupported = read(cudaDevAttrSparseCudaArraySupported);
  properties.hostRegisterReadOnlySupported = read(cudaDevAttrHostRegisterReadOnlySupported);
  properties.timelineSemaphoreInteropSupported = read(cudaDevAttrTimelineSemaphoreInteropSupported);
  properties.memoryPoolsSupported = read(cudaDevAttrMemoryPoolsSupported);
  properties.gpuDirectRDMASupported = read(cudaDevAttrGPUDirectRDMASupported);
  properties.gpuDirectRDMAFlushWritesOptions = read(cudaDevAttrGPUDirectRDMAFlushWritesOptions);
  properties.gpuDirectRDMAWritesOrdering = read(cudaDevAttrGPUDirectRDMAWritesOrdering);
  properties.memoryPoolSupportedHandleTypes = read(cudaDevAttrMemoryPoolSupportedHandleTypes);
  properties.deferredMappingCudaArraySupported = read(cudaDevAttrDeferredMappingCudaArraySupported);
  properties.ipcEventSupported = read(cudaDevAttrIpcEventSupport);
  properties.clusterLaunch = read(cudaDevAttrClusterLaunch);
  properties.deviceNumaConfig = read(cudaDevAttrNumaConfig);
  properties.deviceNumaId = read(cudaDevAttrNumaId);
  properties.mpsEnabled = read(cudaDevAttrMpsEnabled);
  properties.hostNumaId = read(cudaDevAttrHostNumaId);
  properties.gpuPciDeviceID = read(cudaDevAttrGpuPciDeviceId);
  properties.gpuPciSubsystemID = read(cudaDevAttrGpuPciSubsystemId);
  properties.hostNumaMultinodeIpcSupported = read(cudaDevAttrHostNumaMultinodeIpcSupported);
  properties.unifiedFunctionPointers = read(CU_DEVICE_ATTRIBUTE_UNIFIED_FUNCTION_POINTERS);
  return status;
}

}  // namespace
}  // namespace cuda_sim::runtime

using namespace cuda_sim::runtime;

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  auto body = [&] {
    if (!properties) return CUDA_ERROR_INVALID_VALUE;
    cudaDeviceProp found = {};
    CUresult status = ReadDeviceProperties(found, device);
    if (status == CUDA_SUCCESS) *properties = found;
    return status;
  };
  return Call(body, Needs::kDriver);
}
