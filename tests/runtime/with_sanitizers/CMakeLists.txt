# The runtime and its suites once more, unoptimised and under a sanitizer. The presets `sanitize` and
# `threads` do that for everything, and take too long for every change.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  return()
endif()

get_target_property(packages weir_runtime LINK_LIBRARIES)
list(FILTER packages EXCLUDE REGEX "^::@")  # how CMake marks those that another folder has added

# Planning and profiles run on one thread before and after a job, and come from the ordinary library.
get_target_property(sources weir_runtime SOURCES)
list(FILTER sources INCLUDE REGEX "/(exec|io|transport)/[^/]*\\.cpp$")
list(FILTER sources EXCLUDE REGEX "_cold\\.cpp$")  # these only include the others

function(weir_sanitized_suites sanitizer)
  weir_library(runtime_${sanitizer} ${sources})
  set(library weir_runtime_${sanitizer})
  target_compile_definitions(${library} PRIVATE WEIR_VERSION="${PROJECT_VERSION}")
  target_link_libraries(${library} PUBLIC weir::runtime PRIVATE ${packages})
  target_compile_options(${library} PUBLIC -O0 -fsanitize=${sanitizer})
  target_link_options(${library} PUBLIC -fsanitize=${sanitizer})
  set_target_properties(${library} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

  foreach(suite ${ARGN})
    get_target_property(folder test_${suite} SOURCE_DIR)
    get_target_property(tests test_${suite} SOURCES)
    get_target_property(libraries test_${suite} LINK_LIBRARIES)
    list(TRANSFORM tests PREPEND ${folder}/)
    list(REMOVE_ITEM libraries weir::runtime weir::random_graph weir::test_main)
    if(suite STREQUAL "graph")
      list(APPEND tests ${folder}/random_graph.cpp)
      set_source_files_properties(${folder}/random_graph.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    endif()
    set(program test_${suite}_${sanitizer})
    # The sanitized library comes before the ordinary one, and its -O0 after the tests' -O1.
    weir_program(${program} SOURCES ${tests} LIBRARIES weir::test_main ${library} ${libraries})
    set_target_properties(${program} PROPERTIES UNITY_BUILD ON EXPORT_COMPILE_COMMANDS OFF)
  endforeach()
endfunction()

weir_sanitized_suites(thread graph)
weir_sanitized_suites(address graph io)
weir_script_test(runtime_sanitizers sanitizers_test.py)
weir_release_only(sanitizers runtime_sanitizers)
