# libbmoa-observe.a, and observe.flags: the compiler flags that send a program's calls through it.
file(GLOB sources CONFIGURE_DEPENDS *.c wrappers/*.c)
add_library(bmoa-observe STATIC ${sources})
# It joins programs that link no sanitizer, and C++ exceptions pass through its wrappers.
target_compile_options(bmoa-observe PRIVATE -fno-sanitize=all -fno-lto -fexceptions -fno-builtin
                       -U_FORTIFY_SOURCE)
add_custom_command(TARGET bmoa-observe POST_BUILD VERBATIM
                   COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DARCHIVE=$<TARGET_FILE:bmoa-observe>
                           -DFLAGS=${BMOA_RUNTIME_DIR}/observe.flags
                           -P ${CMAKE_CURRENT_SOURCE_DIR}/WriteFlags.cmake
                   BYPRODUCTS ${BMOA_RUNTIME_DIR}/observe.flags)
