# The runtime, its transports and the C library once more, unoptimised and under a sanitizer, in
# bin/thread and bin/address. They are built when the suite runs.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  weir_skipped_suite(runtime_sanitizers "every other suite of this build has a sanitizer")
  return()
endif()

set(flags_thread -fsanitize=thread)
set(flags_address -fsanitize=address,undefined -fno-sanitize-recover=all)
add_custom_target(sanitized_programs)

function(weir_sanitize target sanitizer)
  target_compile_options(${target} PRIVATE -O0 -g1 ${flags_${sanitizer}})
  target_link_options(${target} PRIVATE ${flags_${sanitizer}})
  set_target_properties(${target} PROPERTIES
    EXCLUDE_FROM_ALL ON EXPORT_COMPILE_COMMANDS OFF
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${sanitizer})
  add_dependencies(sanitized_programs ${target})
endfunction()

function(weir_sources_of target result)
  get_target_property(folder ${target} SOURCE_DIR)
  get_target_property(sources ${target} SOURCES)
  list(TRANSFORM sources PREPEND ${folder}/ REGEX "^[^/$]")
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

function(weir_sanitized_runtime sanitizer)
  # Planning and profiles run on one thread before and after a job, and come from the ordinary
  # library.
  get_target_property(sources weir_runtime SOURCES)
  list(FILTER sources INCLUDE REGEX "/(exec|io|transport)/[^/]*\\.cpp$")
  list(FILTER sources EXCLUDE REGEX "_cold\\.cpp$")  # these only include the others
  get_target_property(packages weir_runtime LINK_LIBRARIES)
  list(FILTER packages EXCLUDE REGEX "^::@")  # how CMake marks those that another folder has added

  weir_library(runtime_${sanitizer} ${sources})
  set(runtime weir_runtime_${sanitizer})
  target_compile_definitions(${runtime} PRIVATE WEIR_VERSION="${PROJECT_VERSION}")
  target_link_libraries(${runtime} PUBLIC weir::runtime PRIVATE ${packages})
  weir_sanitize(${runtime} ${sanitizer})

  weir_sources_of(weir_random_graph sources)
  weir_library(random_graph_${sanitizer} ${sources})
  target_link_libraries(weir_random_graph_${sanitizer} PUBLIC ${runtime})
  weir_sanitize(weir_random_graph_${sanitizer} ${sanitizer})

  foreach(program ${ARGN})
    weir_sources_of(${program} sources)
    get_target_property(libraries ${program} LINK_LIBRARIES)
    list(TRANSFORM libraries REPLACE "^weir::(runtime|random_graph)$" "weir::\\1_${sanitizer}")
    # The sanitized runtime comes before the ordinary one.
    weir_program(${program}_${sanitizer} SOURCES ${sources} LIBRARIES ${runtime} ${libraries})
    set_target_properties(${program}_${sanitizer} PROPERTIES UNITY_BUILD ON OUTPUT_NAME ${program})
    weir_sanitize(${program}_${sanitizer} ${sanitizer})
  endforeach()
endfunction()

weir_sanitized_runtime(thread test_graph test_job)
weir_sanitized_runtime(address test_graph test_io test_job)

weir_sources_of(weir_c library)
weir_sources_of(interface_c program)
weir_program(interface_c_address SOURCES ${library} ${program} LIBRARIES weir::channel)
target_include_directories(interface_c_address PRIVATE ${PROJECT_SOURCE_DIR}/bindings/include)
set_target_properties(interface_c_address PROPERTIES OUTPUT_NAME interface_c)
weir_sanitize(interface_c_address address)

cmake_host_system_information(RESULT cpus QUERY NUMBER_OF_LOGICAL_CORES)
weir_suite(build_sanitized ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR}
           --target sanitized_programs --parallel ${cpus})
set_tests_properties(build_sanitized PROPERTIES FIXTURES_SETUP sanitized RUN_SERIAL ON)

weir_script_test(runtime_sanitizers sanitizers_test.py)
set_tests_properties(runtime_sanitizers PROPERTIES FIXTURES_REQUIRED sanitized)
set_property(TEST runtime_sanitizers APPEND PROPERTY ENVIRONMENT
  WEIR_HAS_MPI=$<TARGET_EXISTS:PkgConfig::weir_mpi>
  PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support:${PROJECT_SOURCE_DIR}/tests/runtime/transport)
weir_release_only(sanitizers build_sanitized runtime_sanitizers)
