weir_test(codec SOURCES codec_test.cpp LIBRARIES weir::runtime)
