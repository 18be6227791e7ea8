target_sources(weir_runtime PRIVATE
  descriptor.cpp
  file_source.cpp
  gzip.cpp
  lookahead.cpp
  output_file.cpp
  reader.cpp
  unicode.cpp
  uring.cpp
  writer.cpp)
target_link_libraries(weir_runtime PRIVATE PkgConfig::liburing ZLIB::ZLIB)
