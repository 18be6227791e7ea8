# weir's own contenders are compiled once for this tree's channel, and once more for each earlier
# commit's, each time with the library in a namespace of its own (see weir_ends.hpp).
set(WEIR_BENCH_COMMITS "" CACHE STRING "Commits whose channels also enter bench_channel, as a list")

# Two units of about equal size, so that a change to the channel is soon built on two CPUs.
set(smaller interrupts.cpp weir_calls.cpp weir_messages.cpp weir_sets.cpp)
set_source_files_properties(${smaller} PROPERTIES UNITY_GROUP smaller)

function(weir_channel_version namespace contender headers)
  set(target bench_${namespace})
  add_library(${target} OBJECT weir.cpp ${smaller})
  weir_configure(${target})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  target_include_directories(${target} PRIVATE ${headers})
  target_compile_definitions(${target} PRIVATE WEIR_LIBRARY=${namespace})
  target_link_libraries(${target} PRIVATE weir::contest)
  target_link_libraries(bench_channel PRIVATE ${target})
  set(declarations "${declarations}namespace ${namespace} { void enter_all(const std::string&); }\n"
      PARENT_SCOPE)
  set(calls "${calls}  ${namespace}::enter_all(\"${contender}\");\n" PARENT_SCOPE)
endfunction()

set(declarations "")
set(calls "")
weir_channel_version(weir_now "weir" ${PROJECT_SOURCE_DIR}/kernel/include)

foreach(commit ${WEIR_BENCH_COMMITS})
  execute_process(COMMAND git rev-parse --short --verify "${commit}^{commit}"
                  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} RESULT_VARIABLE failed
                  OUTPUT_VARIABLE hash OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(failed)
    message(FATAL_ERROR "WEIR_BENCH_COMMITS names '${commit}', which is not a commit")
  elseif(TARGET bench_weir_${hash})
    continue()
  endif()
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${hash})
  if(NOT EXISTS ${folder})
    execute_process(COMMAND git archive --output ${folder}.tar ${hash} kernel/include
                    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} COMMAND_ERROR_IS_FATAL ANY)
    file(ARCHIVE_EXTRACT INPUT ${folder}.tar DESTINATION ${folder})
  endif()
  weir_channel_version(weir_${hash} "weir at ${hash}" ${folder}/kernel/include)
endforeach()

file(CONFIGURE OUTPUT versions.cpp @ONLY CONTENT [[
#include <string>
namespace weir::bench {
@declarations@void enter_weir() {
@calls@}
}
]])
target_sources(bench_channel PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/versions.cpp)
