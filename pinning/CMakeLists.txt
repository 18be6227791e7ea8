weir_library(pinning binding.cpp cpu_list.cpp quota.cpp topology.cpp topology_text.cpp)
target_include_directories(weir_pinning PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(weir_pinning PRIVATE PkgConfig::hwloc fmt::fmt)
