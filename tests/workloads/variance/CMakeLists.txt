weir_test(variance_kernels
  SOURCES kernels_test.cpp moments_test.cpp
  LIBRARIES weir::variance_kernels hwy::hwy)
weir_test(variance_graph SOURCES graph_test.cpp LIBRARIES weir::variance weir::pinning)
