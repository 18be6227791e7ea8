weir_test(harness SOURCES harness_test.cpp LIBRARIES weir::harness)
