target_sources(weir_runtime PRIVATE flags.cpp)
target_link_libraries(weir_runtime PUBLIC weir::pinning)
