weir_script_test(variance_arrays arrays_test.py)
weir_script_test(variance_command command_test.py)
weir_script_test(variance_generated generated_test.py)
weir_script_test(variance_readings readings_test.py)
weir_script_test(variance_tables tables_test.py)

weir_script_test(variance_ranks ranks_test.py)
set_property(TEST variance_ranks APPEND PROPERTY ENVIRONMENT
  WEIR_HAS_MPI=$<TARGET_EXISTS:PkgConfig::weir_mpi>
  PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support:${PROJECT_SOURCE_DIR}/tests/runtime/transport)
