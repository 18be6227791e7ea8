weir_script_test(usage usage_test.py)
weir_script_test(output output_test.py)
weir_script_test(topology topology_test.py)
weir_script_test(pinning_command pinning_test.py)
weir_program(channel_holder SOURCES channel_holder.cpp LIBRARIES weir::channel)
target_compile_options(channel_holder PRIVATE -O0)  # it takes longer to compile than to run
weir_script_test(channels_command channels_test.py)
set_property(TEST pinning_command APPEND PROPERTY ENVIRONMENT
             WEIR_HAS_MPI=$<TARGET_EXISTS:PkgConfig::weir_mpi>)
