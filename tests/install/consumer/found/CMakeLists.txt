# A project that uses an installed weir. The test puts the sources beside this file.
cmake_minimum_required(VERSION 3.21)
project(found CXX)

find_package(weir 0.1 REQUIRED)
add_executable(hello hello.cpp)
target_link_libraries(hello PRIVATE weir::channel)

find_package(weir 0.1 REQUIRED COMPONENTS pinning runtime)
add_executable(interface interface-0.1.cpp)
target_link_libraries(interface PRIVATE weir::pinning weir::runtime)

find_package(weir 0.2 REQUIRED COMPONENTS runtime)
add_executable(interface_0_2 interface-0.2.cpp)
target_link_libraries(interface_0_2 PRIVATE weir::runtime)

find_package(weir 0.3 REQUIRED COMPONENTS runtime)
add_executable(interface_0_3 interface-0.3.cpp)
target_link_libraries(interface_0_3 PRIVATE weir::runtime)
