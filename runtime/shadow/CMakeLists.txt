# libbmoa-mpfr and libbmoa-wide share all but the folder of their name. The shared library gives a
# program and its libraries one runtime; the archive serves -static.
file(GLOB common_sources CONFIGURE_DEPENDS *.c)
add_library(bmoa-shadow-common OBJECT ${common_sources})
set(object_libraries bmoa-shadow-common)

foreach(kind mpfr wide)
  file(GLOB sources CONFIGURE_DEPENDS ${kind}/*.c)
  add_library(bmoa-${kind}-objects OBJECT ${sources})
  list(APPEND object_libraries bmoa-${kind}-objects)
  add_library(bmoa-${kind} SHARED)
  add_library(bmoa-${kind}-static STATIC)
  # As a linker script, the archive names its own libraries, so only a static link looks for MPFR.
  file(WRITE ${BMOA_RUNTIME_DIR}/libbmoa-${kind}.a "SEARCH_DIR(\"${MPFR_LIBDIR}\")\n"
                                                   "GROUP(-lbmoa-${kind}-static -lmpfr -lgmp -lm)\n")
  foreach(library bmoa-${kind} bmoa-${kind}-static)
    target_link_libraries(${library} PRIVATE bmoa-shadow-common bmoa-${kind}-objects mpfr gmp m)
  endforeach()
  target_link_options(bmoa-${kind} PRIVATE LINKER:-Bsymbolic-functions,-z,nodelete)
endforeach()
# A program's own malloc may run in the constructor of any other library, and needs the planes.
target_link_options(bmoa-wide PRIVATE LINKER:-z,initfirst)

foreach(library IN LISTS object_libraries)
  target_compile_options(${library} PRIVATE -O2 -fno-tree-slp-vectorize -ffp-contract=off -fno-math-errno -fno-plt
                         -fvisibility=hidden -ftls-model=initial-exec)
endforeach()
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set_source_files_properties(wide/elementary.c PROPERTIES COMPILE_OPTIONS -mfma)
endif()
