weir_test(io SOURCES lines_test.cpp reader_test.cpp writer_test.cpp
          LIBRARIES weir::runtime ZLIB::ZLIB)
weir_script_test(tcp_example tcp_example_test.py)
