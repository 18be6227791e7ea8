weir_library(variance_kernels kernels.cpp moments.cpp)
target_link_libraries(weir_variance_kernels PRIVATE hwy::hwy)
# Fused multiply-adds would round differently on the CPUs that have them.
target_compile_options(weir_variance_kernels PRIVATE -ffp-contract=off)

add_subdirectory(input)
