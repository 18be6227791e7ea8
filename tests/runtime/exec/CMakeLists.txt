weir_test(graph
  SOURCES operators_test.cpp
  LIBRARIES weir::runtime weir::pinning)
