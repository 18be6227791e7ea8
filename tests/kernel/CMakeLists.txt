weir_test(channel
  SOURCES block_test.cpp channel_test.cpp edge_test.cpp item_test.cpp message_test.cpp
          waiting_test.cpp
  LIBRARIES weir::channel)

weir_test(shared_channel
  SOURCES death_test.cpp name_test.cpp real_time_test.cpp restart_test.cpp segment_test.cpp
          wait_set_test.cpp
  LIBRARIES weir::channel)
target_compile_definitions(test_shared_channel PRIVATE
  WEIR_SAVED_EXAMPLES="${PROJECT_SOURCE_DIR}/tests/compatibility")

weir_test(restarts
  SOURCES broadcast_test.cpp kill_test.cpp name_life_test.cpp resume_test.cpp tap_test.cpp
  LIBRARIES weir::channel)
weir_long_form(models restarts)

weir_test(channel_properties SOURCES property_test.cpp LIBRARIES weir::channel rapidcheck)
set_tests_properties(channel_properties PROPERTIES
  ENVIRONMENT "RC_PARAMS=seed=20140824 max_success=3000 max_size=300")

# The sanitizer test makes its own four builds of this. Here it runs at full speed.
weir_program(test_channel_stress SOURCES stress.cpp LIBRARIES weir::channel)
add_test(NAME channel_stress COMMAND test_channel_stress)
set_tests_properties(channel_stress PROPERTIES TIMEOUT 300)

weir_script_test(channel_examples examples_test.py)
weir_script_test(channel_mistakes mistakes_test.py)

weir_script_test(channel_sanitizers sanitizers_test.py)
weir_long_form(sanitizers channel_sanitizers)
weir_script_test(channel_aarch64 aarch64_test.py)
weir_release_only(aarch64 channel_aarch64)
