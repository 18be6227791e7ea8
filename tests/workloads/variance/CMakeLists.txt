weir_test(variance_kernels
  SOURCES kernels_test.cpp moments_test.cpp
  LIBRARIES weir::variance_kernels hwy::hwy)
