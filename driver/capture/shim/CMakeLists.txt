add_library(bmoa-capture MODULE shim.c report.c static_programs.c mapped_code.c ../tools.c)
target_link_options(bmoa-capture PRIVATE -Wl,-Bsymbolic-functions)
add_library(bmoa-lookups MODULE lookups.c)
target_compile_options(bmoa-lookups PRIVATE -fno-builtin)

foreach(library bmoa-capture bmoa-lookups)
  target_include_directories(${library} PRIVATE ../..)
  target_compile_definitions(${library} PRIVATE _GNU_SOURCE)
  # It is loaded into other people's programs, which have no sanitizer runtime.
  target_compile_options(${library} PRIVATE -fno-sanitize=all)
  target_link_options(${library} PRIVATE -fno-sanitize=all)
  set_target_properties(${library} PROPERTIES C_VISIBILITY_PRESET hidden
                        LIBRARY_OUTPUT_DIRECTORY ${BMOA_LIB_DIR}/bmoa)
endforeach()
