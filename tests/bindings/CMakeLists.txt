weir_program(interface_c SOURCES ../compatibility/interface-0.2.c LIBRARIES weir::c)
add_test(NAME c COMMAND interface_c)
set_tests_properties(c PROPERTIES TIMEOUT 60)

weir_program(bindings_peer SOURCES peer.cpp LIBRARIES weir::channel)
target_compile_options(bindings_peer PRIVATE -O0)  # it takes longer to compile than to run
weir_script_test(python package_test.py)
weir_long_form(benchmarks python)  # one of its cases needs bench_bindings
