weir_test(pinning SOURCES pinning_test.cpp LIBRARIES weir::pinning weir::channel)
