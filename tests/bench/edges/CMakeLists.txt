weir_script_test(bench_edges edges_test.py NEEDS bench_edges PkgConfig::weir_mpi)
weir_release_only(benchmarks bench_edges)
