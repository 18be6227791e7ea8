# A project that fetches weir from git. The test puts the sources beside this file.
cmake_minimum_required(VERSION 3.21)
project(fetched CXX)

include(FetchContent)
FetchContent_Declare(weir GIT_REPOSITORY ${WEIR_URL} GIT_TAG main)
FetchContent_MakeAvailable(weir)
add_executable(hello hello.cpp)
target_link_libraries(hello PRIVATE weir::channel)

if(TARGET weir::runtime)
  add_executable(primes EXCLUDE_FROM_ALL primes.cpp)
  target_link_libraries(primes PRIVATE weir::runtime)
endif()
