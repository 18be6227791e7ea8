weir_script_test(usage usage_test.py)
