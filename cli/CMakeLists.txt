weir_program(weir
  SOURCES
    commands.cpp
    logwatch.cpp
    main.cpp
    plot.cpp
    reproduce.cpp
    sweep.cpp
    topology.cpp
    variance.cpp
  LIBRARIES
    CLI11::CLI11
    fmt::fmt
    weir::logwatch
    weir::sweep
    weir::runtime
    weir::variance_command)
target_compile_definitions(weir PRIVATE WEIR_VERSION="${PROJECT_VERSION}")
