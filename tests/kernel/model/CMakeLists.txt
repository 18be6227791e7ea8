find_path(WEIR_RELACY_INCLUDE_DIR relacy/relacy.hpp REQUIRED)

weir_program(test_memory_model SOURCES memory_model.cpp LIBRARIES weir::channel)
target_include_directories(test_memory_model BEFORE PRIVATE shadow)
target_include_directories(test_memory_model SYSTEM PRIVATE ${WEIR_RELACY_INCLUDE_DIR})
# Relacy jumps between stacks, which a fortified longjmp takes for corruption. It replaces
# `new` and `delete`, but not the `delete` that takes a size.
target_compile_options(test_memory_model PRIVATE -O1 -U_FORTIFY_SOURCE -fno-sized-deallocation)
weir_suite(memory_model test_memory_model)

weir_script_test(protocol_model protocol_test.py)
weir_long_form(models memory_model protocol_model)
