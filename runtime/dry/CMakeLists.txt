# libbmoa-dry. A program links the archive, and lli opens the shared library.
set(sources call_file.c overlay.c search.c)
add_library(bmoa-dry SHARED ${sources})
add_library(bmoa-dry-static STATIC ${sources})
set_target_properties(bmoa-dry-static PROPERTIES OUTPUT_NAME bmoa-dry POSITION_INDEPENDENT_CODE ON)
foreach(library bmoa-dry bmoa-dry-static)
  target_compile_options(${library} PRIVATE -O2 -fno-sanitize=address)
endforeach()
