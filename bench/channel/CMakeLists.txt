set(cold child_process.cpp contests.cpp main.cpp turn.cpp)
weir_program(bench_channel
  SOURCES ${cold} edges.cpp flagged_ring.cpp system.cpp weir_broadcast.cpp
  LIBRARIES weir::channel weir::contest fmt::fmt)
weir_compile_as_cold(bench_channel ${cold})
include(Versions.cmake)

# Small files share a unit, since most of their time to compile goes to the same headers.
set_target_properties(bench_channel PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set_source_files_properties(concurrent_queue.cpp flagged_ring.cpp iceoryx.cpp system.cpp zeromq.cpp
                            PROPERTIES UNITY_GROUP peers)

# A peer takes part if its header is installed. WEIR_PEER_NAME is then the version of the package
# that has the header, for the libraries that do not state their own.
function(weir_channel_peer name header)
  string(TOUPPER ${name} upper)
  find_path(WEIR_${upper}_INCLUDE_DIR ${header} ${ARGN})
  set(folder ${WEIR_${upper}_INCLUDE_DIR})
  if(NOT folder)
    message(STATUS "bench_channel runs without ${name}: ${header} was not found")
    return()
  endif()
  set(version "of unknown version")
  execute_process(COMMAND dpkg-query --search ${folder}/${header} OUTPUT_VARIABLE owner ERROR_QUIET)
  if(owner MATCHES "^[^:]+")
    execute_process(COMMAND dpkg-query --show "--showformat=\${Version}" ${CMAKE_MATCH_0}
                    OUTPUT_VARIABLE version)
  endif()
  target_sources(bench_channel PRIVATE ${name}.cpp)
  target_include_directories(bench_channel SYSTEM PRIVATE ${folder})
  target_compile_definitions(bench_channel PRIVATE WEIR_PEER_${upper}="${version}")
endfunction()

weir_channel_peer(atomic_queue atomic_queue/atomic_queue.h)
weir_channel_peer(boost boost/lockfree/spsc_queue.hpp)
weir_channel_peer(concurrency_kit ck_ring.h)
weir_channel_peer(concurrent_queue concurrentqueue/blockingconcurrentqueue.h)
weir_channel_peer(moodycamel readerwriterqueue/readerwritercircularbuffer.h)

find_library(WEIR_ZEROMQ_LIBRARY zmq)
if(WEIR_ZEROMQ_LIBRARY)
  weir_channel_peer(zeromq zmq.h)
  target_link_libraries(bench_channel PRIVATE ${WEIR_ZEROMQ_LIBRARY})
else()
  message(STATUS "bench_channel runs without ZeroMQ: libzmq was not found")
endif()

find_package(iceoryx_binding_c 2 QUIET)
find_program(WEIR_ROUDI iox-roudi)
if(iceoryx_binding_c_FOUND AND WEIR_ROUDI)
  target_sources(bench_channel PRIVATE iceoryx.cpp)
  target_link_libraries(bench_channel PRIVATE iceoryx_binding_c::iceoryx_binding_c)
  target_compile_definitions(bench_channel PRIVATE WEIR_PEER_ICEORYX WEIR_ROUDI="${WEIR_ROUDI}")
else()
  message(STATUS "bench_channel runs without iceoryx: its C binding or iox-roudi was not found")
endif()
