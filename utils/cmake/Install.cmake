# The build tree is laid out as an installation, so installing copies four of its folders.
include(CMakePackageConfigHelpers)
configure_file(utils/cmake/BMOAConfig.cmake lib/cmake/BMOA/BMOAConfig.cmake COPYONLY)
write_basic_package_version_file(lib/cmake/BMOA/BMOAConfigVersion.cmake
                                 COMPATIBILITY SameMinorVersion)
configure_file(utils/bmoa.pc.in lib/pkgconfig/bmoa.pc @ONLY)
configure_file(utils/bmoa.bash share/bash-completion/completions/bmoa COPYONLY)
configure_file(docs/bmoa.1 share/man/man1/bmoa.1 @ONLY)

# The driver would go on using the plugin of a major that is no longer built.
file(GLOB stale_plugins ${BMOA_LIB_DIR}/bmoa/llvm-*)
list(JOIN BMOA_BUILT_MAJORS "|" majors)
list(FILTER stale_plugins EXCLUDE REGEX "-(${majors})$")
foreach(folder IN LISTS stale_plugins)
  file(REMOVE_RECURSE ${folder})
endforeach()

foreach(folder bin include lib share)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/${folder} DESTINATION . USE_SOURCE_PERMISSIONS)
endforeach()
install(FILES README.md DESTINATION share/doc/bmoa OPTIONAL)
install(DIRECTORY docs DESTINATION share/doc/bmoa PATTERN bmoa.1 EXCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME bmoa)
set(CPACK_PACKAGE_CONTACT "The BMOA project")
set(CPACK_PACKAGE_DESCRIPTION
    "Tells which compiler mechanism changed a program's floating-point results,
in which function and line, and whether they became more or less accurate.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The driver runs clang and llvm-objdump, and links static shadow builds with -lmpfr.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "clang-${BMOA_MAIN_MAJOR}, llvm-${BMOA_MAIN_MAJOR}, libmpfr-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "flang-${BMOA_MAIN_MAJOR}, bash-completion, qemu-user")
include(CPack)
