weir_library(runtime text.cpp)
target_include_directories(weir_runtime PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_definitions(weir_runtime PRIVATE WEIR_VERSION="${PROJECT_VERSION}")
target_link_libraries(weir_runtime PUBLIC weir::channel weir::pinning)
weir_link_package(weir_runtime fmt::fmt)

foreach(part exec io plan profile transport)
  add_subdirectory(${part})
endforeach()
