find_package(Threads REQUIRED)

add_library(weir_channel INTERFACE)
add_library(weir::channel ALIAS weir_channel)
set_target_properties(weir_channel PROPERTIES EXPORT_NAME channel)
target_compile_features(weir_channel INTERFACE cxx_std_20)
target_link_libraries(weir_channel INTERFACE Threads::Threads)
target_include_directories(weir_channel INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
