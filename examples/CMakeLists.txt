weir_program(example_threads SOURCES threads.cpp LIBRARIES weir::channel)
weir_program(example_processes SOURCES processes.cpp LIBRARIES weir::channel)
weir_program(example_primes SOURCES primes.cpp LIBRARIES weir::runtime)
weir_program(tcp_suspects SOURCES tcp_suspects.cpp LIBRARIES weir::runtime)
