weir_test(io SOURCES reader_test.cpp writer_test.cpp LIBRARIES weir::runtime ZLIB::ZLIB)
