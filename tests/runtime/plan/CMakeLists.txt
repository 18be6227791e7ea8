weir_test(plan SOURCES by_distance_test.cpp by_topology_test.cpp flags_test.cpp learn_test.cpp
                       placement_test.cpp plan_file_test.cpp LIBRARIES weir::runtime)
target_compile_definitions(test_plan PRIVATE
  SAVED_PROFILE="${PROJECT_SOURCE_DIR}/tests/compatibility/profile-1.json"
  SAVED_PLAN="${PROJECT_SOURCE_DIR}/tests/compatibility/plan-1.toml")
