# What every compiled target of weir shares. Nothing here reaches a project that links to one.
function(weir_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow
                         $<$<BOOL:${WEIR_WERROR}>:-Werror>)
  # Private headers are included by their path from the root, as in "runtime/plan/plan.hpp".
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
endfunction()

# weir_library(NAME [SOURCES...]) makes the static library weir_NAME, also known as weir::NAME.
function(weir_library name)
  add_library(weir_${name} STATIC ${ARGN})
  add_library(weir::${name} ALIAS weir_${name})
  set_target_properties(weir_${name} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON)
  weir_configure(weir_${name})
endfunction()

# weir_program(NAME SOURCES ... [LIBRARIES ...]) makes bin/NAME.
function(weir_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES})
  weir_configure(${name})
endfunction()

# weir_compile_as_cold(TARGET SOURCES...) is for code that runs once before or after a graph, where
# full optimisation would only lengthen the build.
function(weir_compile_as_cold target)
  set_source_files_properties(${ARGN} TARGET_DIRECTORY ${target} PROPERTIES
                              COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O1>)
endfunction()
