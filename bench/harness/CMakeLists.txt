find_package(Threads REQUIRED)

weir_library(harness lap.cpp machine.cpp meter.cpp rounds.cpp shared_core.cpp summary.cpp
                     threads.cpp)
target_link_libraries(weir_harness PUBLIC weir::pinning weir::support Threads::Threads)
target_compile_definitions(weir_harness PRIVATE
  WEIR_VERSION="${PROJECT_VERSION}" WEIR_BUILD_TYPE="$<CONFIG>")

if(WEIR_BUILD_BENCHMARKS)
  weir_library(contest contest.cpp standings.cpp)
  target_link_libraries(weir_contest
    PUBLIC weir::harness PRIVATE weir::support benchmark::benchmark)
  weir_compile_as_cold(weir_contest contest.cpp standings.cpp)
endif()
