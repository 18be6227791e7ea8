# A project in C alone that uses an installed weir. The test puts the sources beside this file.
cmake_minimum_required(VERSION 3.21)
project(in_c C)

find_package(weir 0.2 REQUIRED COMPONENTS c)
add_executable(count_pixels count_pixels.c)
target_link_libraries(count_pixels PRIVATE weir::c)

add_executable(interface interface-0.2.c)
target_link_libraries(interface PRIVATE weir::c)
add_executable(interface_0_3 interface-0.3.c)
target_link_libraries(interface_0_3 PRIVATE weir::c)
