weir_library(fuzz_targets cpu_list.cpp datasets.cpp log_lines.cpp segment_header.cpp)
target_link_libraries(weir_fuzz_targets PRIVATE
                      weir::channel weir::logwatch weir::pinning weir::variance_formats)
target_compile_options(weir_fuzz_targets PRIVATE -O1)

weir_test(fuzz_replay SOURCES replay_test.cpp LIBRARIES weir::fuzz_targets)
target_compile_definitions(test_fuzz_replay PRIVATE
                           WEIR_FUZZ_SEEDS="${CMAKE_CURRENT_SOURCE_DIR}/seeds")

# scripts/fuzz makes the one tree in which everything is instrumented for libFuzzer.
if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  weir_program(fuzzer SOURCES fuzzer.cpp LIBRARIES weir::fuzz_targets)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
