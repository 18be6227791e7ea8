weir_test(io SOURCES channel_io_test.cpp follow_test.cpp kernels_test.cpp lines_test.cpp
                     reader_test.cpp refusing_ring.cpp server_test.cpp writer_test.cpp
          LIBRARIES weir::runtime PkgConfig::weir_uring ZLIB::ZLIB ${CMAKE_DL_LIBS})
# For the same reason as uring.cpp in runtime/io.
set_source_files_properties(refusing_ring.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
weir_script_test(tcp_example tcp_example_test.py)
