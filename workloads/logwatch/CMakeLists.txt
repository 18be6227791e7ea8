weir_library(logwatch_parser landmarks.cpp message.cpp parser.cpp stamp.cpp)
target_link_libraries(weir_logwatch_parser PRIVATE hwy::hwy)

weir_library(logwatch
  audit.cpp
  detector.cpp
  flags.cpp
  host_rule.cpp
  report.cpp
  sample_rule.cpp
  timeline.cpp
  watch.cpp)
target_link_libraries(weir_logwatch PUBLIC weir::logwatch_parser weir::runtime PRIVATE fmt::fmt)
# These run once for a block of lines or for a break-in, never for a line.
weir_compile_as_cold(weir_logwatch audit.cpp flags.cpp report.cpp watch.cpp)
