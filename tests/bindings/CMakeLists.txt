weir_program(interface_c SOURCES ../compatibility/interface-0.2.c LIBRARIES weir::c)
weir_suite(c interface_c)
weir_program(interface_c_0_3 SOURCES ../compatibility/interface-0.3.c LIBRARIES weir::c)
weir_suite(c_0_3 interface_c_0_3)
weir_program(test_c_allocation SOURCES allocation_test.c LIBRARIES weir::c)
weir_suite(c_allocation test_c_allocation)

weir_program(bindings_peer SOURCES peer.cpp LIBRARIES weir::channel)
target_compile_options(bindings_peer PRIVATE -O0)  # it takes longer to compile than to run
weir_script_test(python package_test.py)
weir_long_form(benchmarks python)  # one of its cases needs bench_bindings
