# The parsers alone, which read no file, so that a fuzzer can build them with little else.
weir_library(variance_formats
  array.cpp
  convert.cpp
  decode.cpp
  element.cpp
  formats.cpp
  npy_header.cpp
  spill_file.cpp
  table/cells.cpp
  table/columns.cpp
  table/footer.cpp
  table/layout.cpp
  table/number.cpp
  table/read.cpp
  table/rows.cpp
  table/sample.cpp
  table/titles.cpp
  table/words.cpp
  transpose.cpp)
target_link_libraries(weir_variance_formats PRIVATE FastFloat::fast_float weir::support)

weir_library(variance_input split_array.cpp flags.cpp open.cpp)
target_link_libraries(weir_variance_input PUBLIC weir::variance_formats
                                          PRIVATE fmt::fmt weir::runtime)
