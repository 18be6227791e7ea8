# Each contender checks its own sums, and a wrong one fails the program.
if(TARGET bench_windows)
  weir_suite(bench_windows bench_windows --rounds=1)
else()
  weir_skipped_suite(bench_windows "this build has no bench_windows")
endif()
weir_release_only(benchmarks bench_windows)
