foreach(release 0.2 0.3)
  weir_program(interface_c_${release} SOURCES ../compatibility/interface-${release}.c
               LIBRARIES weir::c)
  weir_suite(c_${release} interface_c_${release})
endforeach()
weir_program(test_c_allocation SOURCES allocation_test.c LIBRARIES weir::c)
weir_suite(c_allocation test_c_allocation)

weir_program(bindings_peer SOURCES peer.cpp LIBRARIES weir::channel)
target_compile_options(bindings_peer PRIVATE -O0)  # it takes longer to compile than to run
weir_script_test(python package_test.py)
weir_long_form(benchmarks python)  # one of its cases needs bench_bindings
