weir_library(sweep pool.cpp)
target_link_libraries(weir_sweep PUBLIC weir::harness weir::variance_kernels PRIVATE fmt::fmt)

if(WEIR_BUILD_BENCHMARKS)
  weir_program(bench_kernels SOURCES kernels_bench.cpp
               LIBRARIES weir::contest weir::sweep benchmark::benchmark hwy::hwy fmt::fmt)
endif()
