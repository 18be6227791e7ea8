find_package(Threads REQUIRED)

weir_library(pinning binding.cpp cpu_list.cpp distances.cpp distances_text.cpp quota.cpp
                     round_trip.cpp topology.cpp topology_text.cpp)
target_link_libraries(weir_pinning PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(weir_pinning PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
weir_link_package(weir_pinning PkgConfig::weir_hwloc fmt::fmt)
