weir_test(text SOURCES text_test.cpp LIBRARIES weir::support)

weir_program(test_skipping SOURCES skipping.cpp LIBRARIES weir::test_main)
weir_script_test(skips skips_test.py)
