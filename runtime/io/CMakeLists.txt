target_sources(weir_runtime PRIVATE
  file_lines.cpp
  file_part.cpp
  file_source.cpp
  follow.cpp
  gzip.cpp
  line_cutter.cpp
  line_operators.cpp
  lines.cpp
  log_copies.cpp
  log_watcher.cpp
  lookahead.cpp
  octet_counting.cpp
  reader.cpp
  server_connection.cpp
  shared_file.cpp
  socket.cpp
  tcp_lines.cpp
  unicode.cpp
  uring.cpp)
# A liburing that was configured with older kernel headers, as conda-forge's is, cannot share a unit
# with <linux/futex.h>.
set_source_files_properties(uring.cpp TARGET_DIRECTORY weir_runtime
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
weir_link_package(weir_runtime PkgConfig::weir_uring Iconv::Iconv ZLIB::ZLIB)
weir_compile_as_cold(weir_runtime
  file_lines.cpp follow.cpp line_operators.cpp log_copies.cpp log_watcher.cpp
  server_connection.cpp shared_file.cpp socket.cpp tcp_lines.cpp)
