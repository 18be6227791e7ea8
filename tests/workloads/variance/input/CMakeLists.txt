weir_test(variance_input SOURCES round_trip_test.cpp LIBRARIES fmt::fmt weir::variance_formats)
