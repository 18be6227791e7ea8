weir_test(logwatch SOURCES parser_test.cpp LIBRARIES weir::logwatch hwy::hwy)
