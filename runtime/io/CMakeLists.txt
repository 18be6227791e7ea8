target_sources(weir_runtime PRIVATE
  descriptor.cpp
  file_lines.cpp
  file_source.cpp
  gzip.cpp
  line_cutter.cpp
  line_operators.cpp
  lookahead.cpp
  output_file.cpp
  reader.cpp
  socket.cpp
  tcp_lines.cpp
  unicode.cpp
  uring.cpp
  writer.cpp)
weir_link_package(weir_runtime PkgConfig::weir_uring ZLIB::ZLIB)
weir_compile_as_cold(weir_runtime file_lines.cpp line_operators.cpp output_file.cpp socket.cpp tcp_lines.cpp)
