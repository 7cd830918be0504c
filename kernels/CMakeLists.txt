# `bmoa matrix` compiles these when it runs, so they are installed as sources.
file(GLOB study_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     *.c *.h *.study harness/* inputs/* stable/*)
foreach(file IN LISTS study_files)
  configure_file(${file} ${PROJECT_BINARY_DIR}/share/bmoa/kernels/${file} COPYONLY)
endforeach()

# Gives editors and linters a compile command for each source.
list(FILTER study_files INCLUDE REGEX "\\.c$")
add_library(bmoa-kernels OBJECT EXCLUDE_FROM_ALL ${study_files})
target_include_directories(bmoa-kernels PRIVATE . ../runtime/include)
target_compile_options(bmoa-kernels PRIVATE -fopenmp)
