set(sources assign_processes.cpp assign_workers.cpp by_distance.cpp by_topology.cpp
            constraints.cpp costs.cpp expectations.cpp flags.cpp forecast.cpp host.cpp learn.cpp
            measurements.cpp move_workers.cpp partition.cpp plan.cpp plan_file.cpp plan_text.cpp
            settings.cpp)
target_sources(weir_runtime PRIVATE ${sources})
weir_link_package(weir_runtime tomlplusplus::tomlplusplus)
weir_compile_as_cold(weir_runtime ${sources})
