# What every compiled target of weir shares. Nothing here reaches a project that links to one.
function(weir_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow
                         $<$<BOOL:${WEIR_WERROR}>:-Werror>)
  # Private headers are included by their path from the root, as in "runtime/plan/plan.hpp".
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
endfunction()

# weir_library(NAME [SOURCES...]) makes the static library weir_NAME, also known as weir::NAME.
# Its sources are compiled as one unit, which halves the time, so their private names must differ.
function(weir_library name)
  add_library(weir_${name} STATIC ${ARGN})
  add_library(weir::${name} ALIAS weir_${name})
  set_target_properties(weir_${name} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON
                        UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  # Or g++ inlines no external function into position-independent code.
  target_compile_options(weir_${name} PRIVATE -fno-semantic-interposition)
  weir_configure(weir_${name})
  if(NOT PROJECT_IS_TOP_LEVEL AND NOT WEIR_INSTALL)
    set_target_properties(weir_${name} PROPERTIES EXCLUDE_FROM_ALL ON)  # unless it is linked to
  endif()
endfunction()

# weir_link_package(TARGET PACKAGE...) links an installed library of ours to imported targets. Once
# installed, it names the very libraries that it was compiled against, so that its users need to
# find no package and install no headers.
function(weir_link_package target)
  foreach(package ${ARGN})
    target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:${package}>)
    get_target_property(type ${package} TYPE)
    if(NOT WEIR_INSTALL)
      continue()
    elseif(type STREQUAL "INTERFACE_LIBRARY")
      get_property(files TARGET ${package} PROPERTY INTERFACE_LINK_LIBRARIES)
    else()
      get_property(files TARGET ${package} PROPERTY LOCATION)
    endif()
    foreach(file ${files})
      file(REAL_PATH ${file} real)
      string(REGEX MATCH "^.*\\.so\\.[0-9]+" soname ${real})
      if(EXISTS "${soname}")
        set(file ${soname})
      endif()
      target_link_libraries(${target} INTERFACE $<INSTALL_INTERFACE:${file}>)
      set_property(GLOBAL APPEND PROPERTY ${target}_system_libraries ${file})
    endforeach()
  endforeach()
endfunction()

# weir_program(NAME SOURCES ... [LIBRARIES ...]) makes bin/NAME.
function(weir_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES})
  weir_configure(${name})
endfunction()

# weir_compile_as_cold(TARGET SOURCES...) is for those of a target's sources that run once before or
# after a graph, where full optimisation would only lengthen the build. They are one unit.
function(weir_compile_as_cold target)
  set(unit ${CMAKE_CURRENT_BINARY_DIR}/${target}_cold.cpp)
  list(TRANSFORM ARGN REPLACE ".+" "#include \"${CMAKE_CURRENT_SOURCE_DIR}/\\0\"\n"
       OUTPUT_VARIABLE includes)
  list(JOIN includes "" includes)
  file(CONFIGURE OUTPUT ${unit} CONTENT "${includes}" @ONLY)
  target_sources(${target} PRIVATE ${unit})
  set_source_files_properties(${ARGN} TARGET_DIRECTORY ${target} PROPERTIES HEADER_FILE_ONLY ON)
  set_source_files_properties(${unit} TARGET_DIRECTORY ${target} PROPERTIES
                              COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O1>)
endfunction()
