weir_library(variance_kernels kernels.cpp moments.cpp)
target_link_libraries(weir_variance_kernels PUBLIC weir::channel PRIVATE hwy::hwy)
# Highway includes this file again for each instruction set.
set_source_files_properties(kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Fused multiply-adds would round differently on the CPUs that have them.
target_compile_options(weir_variance_kernels PRIVATE -ffp-contract=off)

weir_library(variance graph.cpp work.cpp)
target_link_libraries(weir_variance PUBLIC weir::variance_kernels weir::runtime)

add_subdirectory(input)
add_subdirectory(command)
