if(WEIR_BUILD_BENCHMARKS)
  weir_script_test(channel_contests contests_test.py)
endif()
