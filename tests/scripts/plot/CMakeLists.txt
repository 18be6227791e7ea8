weir_script_test(plot plot_test.py)
