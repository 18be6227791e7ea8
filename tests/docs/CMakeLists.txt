weir_script_test(manual manual_test.py)
