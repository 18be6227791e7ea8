weir_test(windows SOURCES backlog_test.cpp join_test.cpp reorder_test.cpp windows_test.cpp
           LIBRARIES weir::runtime weir::pinning)
