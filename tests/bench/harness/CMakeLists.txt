weir_test(harness SOURCES harness_test.cpp LIBRARIES weir::harness)

if(TARGET weir::contest)
  weir_test(standings SOURCES standings_test.cpp LIBRARIES weir::contest)
  weir_release_only(benchmarks standings)
endif()
