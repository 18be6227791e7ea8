weir_library(logwatch_parser landmarks.cpp message.cpp parser.cpp stamp.cpp)
target_link_libraries(weir_logwatch_parser PRIVATE hwy::hwy)

weir_library(logwatch detector.cpp host_rule.cpp sample_rule.cpp timeline.cpp)
target_link_libraries(weir_logwatch PUBLIC weir::logwatch_parser weir::runtime PRIVATE fmt::fmt)
