weir_library(random_graph random_graph.cpp)
target_link_libraries(weir_random_graph PUBLIC weir::runtime)
target_compile_options(weir_random_graph PRIVATE -O0)

weir_test(graph
  SOURCES any_plan_test.cpp operators_test.cpp random_graph_test.cpp run_test.cpp
          supervisor_test.cpp worker_test.cpp
  LIBRARIES weir::random_graph weir::pinning rapidcheck)
set_tests_properties(graph PROPERTIES ENVIRONMENT "RC_PARAMS=seed=20140824 max_success=300")
weir_script_test(graph_mistakes mistakes_test.py)
