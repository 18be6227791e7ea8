set(sources analysis.cpp html.cpp json.cpp picture.cpp profile.cpp table.cpp verdict.cpp)
target_sources(weir_runtime PRIVATE ${sources})
weir_compile_as_cold(weir_runtime ${sources})
