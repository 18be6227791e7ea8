if(WEIR_INSTALL)
  weir_script_test(install install_test.py)
endif()
weir_script_test(fetch_content fetch_test.py)
