pkg_check_modules(HDF5 REQUIRED IMPORTED_TARGET hdf5)
# It writes a values file as an observed program does.
set(observe ${PROJECT_SOURCE_DIR}/runtime/observe)
add_executable(bmoa-unpack main.c hdf5.c numpy.c ${observe}/console.c ${observe}/log.c
                           ${observe}/series.c)
target_include_directories(bmoa-unpack PRIVATE ../.. ${observe}/..)
target_compile_definitions(bmoa-unpack PRIVATE _GNU_SOURCE)
target_link_libraries(bmoa-unpack PRIVATE PkgConfig::GLIB PkgConfig::HDF5 m)
set_target_properties(bmoa-unpack PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${BMOA_LIB_DIR}/bmoa)
add_dependencies(bmoa-driver bmoa-unpack)
