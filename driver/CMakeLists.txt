pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET gio-unix-2.0>=2.74)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(DW REQUIRED IMPORTED_TARGET libdw libelf)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)

# Everything but main, so that unit tests link the same code.
file(GLOB sources CONFIGURE_DEPENDS */*.c)
add_library(bmoa-driver STATIC ${sources})
target_include_directories(bmoa-driver PUBLIC . ../runtime ../kernels)
target_compile_definitions(bmoa-driver PUBLIC _GNU_SOURCE BMOA_VERSION="${PROJECT_VERSION}")
# One disassembler reads the objects of every compiler and target.
target_compile_definitions(bmoa-driver PUBLIC BMOA_OBJDUMP="${BMOA_OBJDUMP}")
target_compile_definitions(bmoa-driver PUBLIC BMOA_SYMBOLIZER="${BMOA_SYMBOLIZER}")
target_compile_definitions(bmoa-driver PUBLIC BMOA_CLANG="${BMOA_CLANG}")
target_link_libraries(bmoa-driver PUBLIC PkgConfig::GLIB PkgConfig::JANSSON PkgConfig::MPFR
                                         PkgConfig::ZSTD PkgConfig::DW m)

add_executable(bmoa main.c)
target_link_libraries(bmoa PRIVATE bmoa-driver)
set_target_properties(bmoa PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${BMOA_BIN_DIR})

configure_file(../docs/records.schema.json ${PROJECT_BINARY_DIR}/share/bmoa/records.schema.json COPYONLY)
file(GLOB page_files CONFIGURE_DEPENDS reports/page/*)
foreach(file IN LISTS page_files)
  get_filename_component(name ${file} NAME)
  configure_file(${file} ${PROJECT_BINARY_DIR}/share/bmoa/report/${name} COPYONLY)
endforeach()

add_subdirectory(capture/shim)
add_dependencies(bmoa-driver bmoa-capture bmoa-lookups)
add_subdirectory(runs/supervisor)
add_subdirectory(runs/unpack)
