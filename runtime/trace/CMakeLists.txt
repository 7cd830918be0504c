# libbmoa-trace. The shared library gives a program and its libraries one runtime, and stands in for
# libc's allocators and pthread_create. The archive serves -static.
set(sources events.c files.c streams.c tape.c watch.c)
add_library(bmoa-trace SHARED ${sources} interpose.c)
add_library(bmoa-trace-static STATIC ${sources})
set_target_properties(bmoa-trace-static PROPERTIES OUTPUT_NAME bmoa-trace)
target_link_libraries(bmoa-trace PRIVATE m)
target_link_options(bmoa-trace PRIVATE LINKER:-z,nodelete)
foreach(library bmoa-trace bmoa-trace-static)
  target_compile_options(${library} PRIVATE -O2 -fvisibility=hidden -ftls-model=initial-exec
                                            -fno-sanitize=address)
endforeach()
