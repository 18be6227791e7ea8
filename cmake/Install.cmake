# What `cmake --install` gives: whichever of the libraries and the command were built.
include(CMakePackageConfigHelpers)

set(libraries channel c)
install(DIRECTORY kernel/include/ bindings/include/ TYPE INCLUDE)
if(WEIR_HAS_RUNTIME)
  list(APPEND libraries pinning runtime)
  install(DIRECTORY pinning/include/ runtime/include/ TYPE INCLUDE)
endif()
list(TRANSFORM libraries PREPEND weir_ OUTPUT_VARIABLE targets)
install(TARGETS ${targets} EXPORT weir)
# Builds all that is installed, and no test or benchmark.
add_custom_target(weir_installed)
add_dependencies(weir_installed ${targets})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)
install(FILES README.md CHANGELOG.md DEVELOPERS.md LICENSE TYPE DOC)
install(DIRECTORY docs examples TYPE DOC PATTERN CMakeLists.txt EXCLUDE)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/weir)
install(EXPORT weir NAMESPACE weir:: FILE weirTargets.cmake DESTINATION ${package_folder})
# Every release keeps all that the earlier ones offered.
write_basic_package_version_file(weirConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/weirConfig.cmake ${PROJECT_BINARY_DIR}/weirConfigVersion.cmake
        DESTINATION ${package_folder})

# Paths go by the file's own folder, so the prefix may be chosen late, or moved.
function(weir_install_pkg_config name description)
  set(folder ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
  file(RELATIVE_PATH to_headers ${folder} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  list(JOIN ARGN " " link_flags)
  configure_file(cmake/weir.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

weir_install_pkg_config(weir "Lock-free channels with exactly placed signals (C++20)")
weir_install_pkg_config(weir-c "weir's named channels for C" "-L\${libdir}" -lweir)
if(WEIR_HAS_RUNTIME)
  get_property(pinning GLOBAL PROPERTY weir_pinning_system_libraries)
  get_property(runtime GLOBAL PROPERTY weir_runtime_system_libraries)
  weir_install_pkg_config(weir-runtime "weir's streaming runtime and thread pinning (C++20)"
                          "-L\${libdir}" -lweir_runtime -lweir_pinning ${runtime} ${pinning})
endif()

if(TARGET weir)
  install(TARGETS weir)
  add_dependencies(weir_installed weir)
  install(DIRECTORY scripts/plot DESTINATION ${CMAKE_INSTALL_DATADIR}/weir
          FILES_MATCHING PATTERN "*.py" PATTERN "__pycache__" EXCLUDE PATTERN ".*" EXCLUDE)
  install(FILES ${PROJECT_BINARY_DIR}/cli/weir.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${PROJECT_BINARY_DIR}/cli/weir.bash RENAME weir
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endif()
