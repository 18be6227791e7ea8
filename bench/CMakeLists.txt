add_subdirectory(harness)
add_subdirectory(sweep)

if(WEIR_BUILD_BENCHMARKS)
  add_subdirectory(channel)
  add_subdirectory(graph)
  add_subdirectory(edges)
endif()
