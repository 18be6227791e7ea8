set(drawing draw.cpp plot_commands.cpp)

set(cold ${drawing} commands.cpp csv.cpp dry_run.cpp edge_meter.cpp flags.cpp grid.cpp heat.cpp
    lists.cpp placement.cpp results.cpp results_file.cpp resume.cpp row.cpp schedule.cpp series.cpp
    sweep.cpp)
weir_library(sweep feed.cpp pool.cpp trial.cpp ${cold})
target_link_libraries(weir_sweep
  PUBLIC weir::harness weir::runtime weir::variance weir::variance_input PRIVATE weir::support)
weir_compile_as_cold(weir_sweep ${cold})

# The command finds the plotting package by its path from the command's own folder.
file(RELATIVE_PATH installed ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/weir/plot)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/scripts/plot ${PROJECT_BINARY_DIR}/plot SYMBOLIC)
target_compile_definitions(weir_sweep PRIVATE
  WEIR_PLOT_INSTALLED="${installed}" WEIR_PLOT_BUILT="../plot")

if(WEIR_BUILD_BENCHMARKS)
  weir_program(bench_kernels SOURCES kernels_bench.cpp
               LIBRARIES weir::contest weir::sweep benchmark::benchmark hwy::hwy fmt::fmt)
  weir_program(bench_variance SOURCES peers_bench.cpp LIBRARIES weir::contest weir::sweep fmt::fmt)
endif()
