cmake_minimum_required(VERSION 3.15)
project(cuda_sys CXX)

option(CUDA_SYS_WERROR "Treat compiler warnings as errors" ON)
set(CUDA_SYS_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")

find_package(Threads REQUIRED)
execute_process(
  COMMAND node -p "require('path').dirname(require.resolve('node-addon-api'))"
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  OUTPUT_VARIABLE NODE_ADDON_API_DIR OUTPUT_STRIP_TRAILING_WHITESPACE)
if(NOT NODE_ADDON_API_DIR)
  message(FATAL_ERROR "node-addon-api was not found. Install it beside cuda-sys.")
endif()

file(GLOB_RECURSE SOURCES CONFIGURE_DEPENDS native/*.cc)
add_library(cuda_sys SHARED ${SOURCES} ${CMAKE_JS_SRC})
set_target_properties(cuda_sys PROPERTIES
  PREFIX "" SUFFIX ".node"
  CXX_STANDARD 17 CXX_STANDARD_REQUIRED ON
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(cuda_sys SYSTEM PRIVATE ${CMAKE_JS_INC} ${NODE_ADDON_API_DIR})
target_compile_definitions(cuda_sys PRIVATE
  NAPI_VERSION=8 NAPI_CPP_EXCEPTIONS NODE_ADDON_API_CPP_EXCEPTIONS_ALL NODE_ADDON_API_DISABLE_DEPRECATED
  NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS)
target_link_libraries(cuda_sys PRIVATE ${CMAKE_JS_LIB} Threads::Threads ${CMAKE_DL_LIBS})

if(MSVC)
  target_compile_options(cuda_sys PRIVATE /W3 /EHsc $<$<BOOL:${CUDA_SYS_WERROR}>:/WX>)
  target_compile_definitions(cuda_sys PRIVATE NOMINMAX WIN32_LEAN_AND_MEAN)
  if(CMAKE_JS_NODELIB_DEF AND CMAKE_JS_NODELIB_TARGET)
    execute_process(COMMAND ${CMAKE_AR} /def:${CMAKE_JS_NODELIB_DEF} /out:${CMAKE_JS_NODELIB_TARGET}
                            ${CMAKE_STATIC_LINKER_FLAGS})
  endif()
else()
  # Most of a file's compile time goes on node-addon-api's header. On Windows, windows.h's macros would spread.
  set_target_properties(cuda_sys PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 12)
  target_compile_options(cuda_sys PRIVATE -Wall -Wextra $<$<BOOL:${CUDA_SYS_WERROR}>:-Werror>)
  if(NOT APPLE)
    # Our threads and callbacks outlive the Worker that loaded the addon.
    target_link_options(cuda_sys PRIVATE -Wl,-z,nodelete)
  endif()
endif()

if(CUDA_SYS_SANITIZE)
  target_compile_options(cuda_sys PRIVATE
    -fsanitize=${CUDA_SYS_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g -O1)
  target_link_options(cuda_sys PRIVATE -fsanitize=${CUDA_SYS_SANITIZE})
endif()
