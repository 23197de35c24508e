# Shortens the builds of `sanitize`, which would otherwise take longer than the programs that it runs.
cmake_minimum_required(VERSION 3.19)

function(shorten_build folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target ${targets})
    get_target_property(options ${target} COMPILE_OPTIONS)
    if("-fno-sanitize=all" IN_LIST options)
      # This code opts out, so one sanitizer's objects serve the other through a compiler cache.
      list(FILTER options EXCLUDE REGEX "^-fsanitize=")
    elseif(target STREQUAL "cuda_sim_nvrtc")
      # It is long to compile, and runs only briefly.
      list(APPEND options -O0)
    else()
      # Instrumented code is slow to optimize.
      list(APPEND options -Og)
    endif()
    # Reports need only line numbers.
    set_property(TARGET ${target} PROPERTY COMPILE_OPTIONS ${options} -g1)
  endforeach()
  get_directory_property(folders DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(inner ${folders})
    shorten_build(${inner})
  endforeach()
endfunction()

# Deferred, so that these options come after the project's own.
cmake_language(DEFER CALL shorten_build ${CMAKE_SOURCE_DIR})
