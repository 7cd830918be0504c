add_library(bmoa-capture MODULE shim.c ../tools.c)
target_include_directories(bmoa-capture PRIVATE ../..)
target_compile_definitions(bmoa-capture PRIVATE _GNU_SOURCE)
# It is loaded into other people's programs, which have no sanitizer runtime.
target_compile_options(bmoa-capture PRIVATE -fno-sanitize=all)
target_link_options(bmoa-capture PRIVATE -fno-sanitize=all)
set_target_properties(bmoa-capture PROPERTIES C_VISIBILITY_PRESET hidden
                      LIBRARY_OUTPUT_DIRECTORY ${BMOA_LIB_DIR}/bmoa)
