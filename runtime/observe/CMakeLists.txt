# libbmoa-observe.a, and observe.flags: the compiler flags that send a program's calls through it.
file(GLOB sources CONFIGURE_DEPENDS *.c wrappers/*.c)
add_library(bmoa-observe STATIC ${sources})
add_custom_command(TARGET bmoa-observe POST_BUILD VERBATIM
                   COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DARCHIVE=$<TARGET_FILE:bmoa-observe>
                           -DFLAGS=${BMOA_RUNTIME_DIR}/observe.flags -DALSO=${BMOA_ASAN_LINK}
                           -P ${CMAKE_CURRENT_SOURCE_DIR}/WriteFlags.cmake
                   BYPRODUCTS ${BMOA_RUNTIME_DIR}/observe.flags)

# An archive that stands before the sources is asked for nothing. For that case, these wrappers are
# linked whole, and their references to libraries that may be absent are weak.
add_library(bmoa-observe-early STATIC wrappers/libcxx.c wrappers/libstdcxx.c wrappers/mpi_clock.c
                                      wrappers/openmp_clock.c)
target_compile_definitions(bmoa-observe-early PRIVATE BMOA_LIBRARIES_ARE_OPTIONAL)
add_dependencies(bmoa-observe bmoa-observe-early)

# The experiments with the clock, for libraries and tools that the link does not reach.
add_library(bmoa-clock MODULE clock.c wrappers/clocks.c wrappers/coarse_clocks.c)
target_compile_definitions(bmoa-clock PRIVATE BMOA_PRELOAD)
target_compile_options(bmoa-clock PRIVATE -fvisibility=hidden -fexceptions -fno-sanitize=address
                                          -ftls-model=initial-exec)
add_dependencies(bmoa-observe bmoa-clock)

# C++ exceptions pass through them.
foreach(target bmoa-observe bmoa-observe-early)
  target_compile_options(${target} PRIVATE -fno-lto -fexceptions -fno-builtin -U_FORTIFY_SOURCE)
endforeach()
