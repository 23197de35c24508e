# Shortens the builds of `sanitize`, which would otherwise take longer than the programs that it runs.
cmake_minimum_required(VERSION 3.19)

function(shorten_build folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target ${targets})
    # Reports need only line numbers.
    target_compile_options(${target} PRIVATE -g1)
    # Instrumented code is slow to optimize. Code that opts out of the sanitizers keeps its level.
    get_target_property(options ${target} COMPILE_OPTIONS)
    if(NOT "-fno-sanitize=all" IN_LIST options)
      target_compile_options(${target} PRIVATE -Og)
    endif()
  endforeach()
  get_directory_property(folders DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(inner ${folders})
    shorten_build(${inner})
  endforeach()
endfunction()

# Deferred, so that these options come after the project's own.
cmake_language(DEFER CALL shorten_build ${CMAKE_SOURCE_DIR})
if(PROJECT_NAME STREQUAL "cuda_sys")
  cmake_language(DEFER CALL target_precompile_headers cuda_sys PRIVATE <napi.h> <chrono> <map> <mutex> <thread>)
endif()
