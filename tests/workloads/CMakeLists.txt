weir_script_test(limits limits_test.py)
