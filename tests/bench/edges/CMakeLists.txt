if(TARGET bench_edges AND TARGET PkgConfig::weir_mpi)
  weir_script_test(bench_edges edges_test.py)
endif()
