# It starts once for each run and on every compute node, so it needs the C library alone.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(bmoa-run ${sources})
target_include_directories(bmoa-run PRIVATE ../.. ../../../runtime)
target_compile_definitions(bmoa-run PRIVATE _GNU_SOURCE)
set_target_properties(bmoa-run PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${BMOA_LIB_DIR}/bmoa)
add_dependencies(bmoa-driver bmoa-run)
