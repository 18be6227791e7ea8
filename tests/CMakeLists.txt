include(${PROJECT_SOURCE_DIR}/cmake/Tests.cmake)

find_package(doctest REQUIRED)
find_package(rapidcheck REQUIRED)
# Debian's interpreter is the one that its NumPy and matplotlib were installed for.
find_program(WEIR_PYTHON python3 HINTS /usr/bin REQUIRED)

weir_library(test_main support/main.cpp)
target_link_libraries(weir_test_main PUBLIC doctest::doctest)
target_compile_definitions(weir_test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
# Tests take longer to compile than to run.
target_compile_options(weir_test_main PRIVATE -O0 INTERFACE -O1)

# On a fresh clone ctest knows no times. It starts these first, so that none is left to run alone.
set(longest_suites channel graph manual python reproduce shared_channel transport)

# Every folder below this one that has a CMakeLists.txt is a suite.
file(GLOB_RECURSE suites CONFIGURE_DEPENDS */CMakeLists.txt)
list(REMOVE_ITEM suites ${CMAKE_CURRENT_LIST_FILE})
list(FILTER suites EXCLUDE REGEX "/consumer/")
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
