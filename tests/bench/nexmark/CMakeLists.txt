weir_script_test(nexmark nexmark_test.py NEEDS bench_nexmark)
set_property(TEST nexmark APPEND PROPERTY ENVIRONMENT
             WEIR_HAS_MPI=$<TARGET_EXISTS:PkgConfig::weir_mpi>)
weir_release_only(benchmarks nexmark)
