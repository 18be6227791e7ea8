weir_test(logwatch SOURCES parser_test.cpp LIBRARIES weir::logwatch hwy::hwy)
weir_script_test(logwatch_rules rules_test.py)
weir_script_test(logwatch_files files_test.py)
weir_script_test(logwatch_live live_test.py)
