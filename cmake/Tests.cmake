# How the folders of tests/ declare their suites. A suite is one test to ctest.

# ctest judges a suite as a whole, so suites note each case that they skip, and ctest ends by
# printing those notes.
set(skipped_cases ${PROJECT_BINARY_DIR}/skipped-cases.txt)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/CTestCustom.cmake @ONLY CONTENT [[
set(ENV{WEIR_SKIPPED_CASES} "@skipped_cases@")
set(CTEST_CUSTOM_PRE_TEST "truncate --size=0 \"@skipped_cases@\"")
set(CTEST_CUSTOM_POST_TEST "sort --unique \"@skipped_cases@\"")
]])

# weir_suite(NAME COMMAND...) passes with status 0. Status 77 says that none of it could run.
function(weir_suite name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300 SKIP_RETURN_CODE 77)
  if(name IN_LIST longest_suites)
    set_tests_properties(${name} PROPERTIES COST 100)
  endif()
endfunction()

# weir_skipped_suite(NAME REASON) stands in for a suite that this build cannot run.
function(weir_skipped_suite name reason)
  weir_suite(${name} sh -c [[echo "$0" >>"$1" && exit 77]] "Skipped: ${name} (${reason})"
             ${skipped_cases})
endfunction()

# weir_test(NAME SOURCES ... [LIBRARIES ...]) makes the doctest program test_NAME.
function(weir_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  weir_program(test_${name} SOURCES ${arg_SOURCES} LIBRARIES weir::test_main ${arg_LIBRARIES})
  set_target_properties(test_${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  weir_suite(${name} test_${name})
endfunction()

# weir_script_test(NAME FILE [NEEDS TARGET...]) runs a Python unittest file against the built
# programs. It is skipped in a build that lacks one of the targets.
function(weir_script_test name file)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" NEEDS)
  foreach(target ${arg_NEEDS})
    if(NOT TARGET ${target})
      weir_skipped_suite(${name} "this build has no ${target}")
      return()
    endif()
  endforeach()
  set(support ${PROJECT_SOURCE_DIR}/tests/support)
  weir_suite(${name} ${WEIR_PYTHON} -B ${support}/run_suite.py ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 ENVIRONMENT
                       "WEIR_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY};PYTHONPATH=${support}")
endfunction()

# weir_long_form(PART SUITE...) has `scripts/check-release PART` run these suites too, with
# WEIR_LONG_TESTS=1 in their environment.
function(weir_long_form part)
  if(NOT part MATCHES "^(aarch64|benchmarks|install|models|sanitizers)$")
    message(FATAL_ERROR "scripts/check-release has no part '${part}' to run ${ARGN}")
  endif()
  set_property(TEST ${ARGN} APPEND PROPERTY LABELS ${part})
  set_tests_properties(${ARGN} PROPERTIES TIMEOUT 1800)
endfunction()

# weir_release_only(PART SUITE...) does the same, and takes them out of scripts/test.
function(weir_release_only part)
  weir_long_form(${part} ${ARGN})
  set_property(TEST ${ARGN} APPEND PROPERTY LABELS release)
endfunction()
