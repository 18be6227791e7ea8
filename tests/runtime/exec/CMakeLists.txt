weir_test(graph
  SOURCES operators_test.cpp random_graph_test.cpp run_test.cpp worker_test.cpp
  LIBRARIES weir::runtime weir::pinning rapidcheck)
set_tests_properties(graph PROPERTIES ENVIRONMENT "RC_PARAMS=seed=20140824 max_success=300")
weir_script_test(graph_mistakes mistakes_test.py)
