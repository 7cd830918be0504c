cmake_minimum_required(VERSION 3.25)
project(parts C)

set(DIVISOR 10)
configure_file(tenth.c.in tenth.c @ONLY)
include_directories(.)
add_compile_options(-O2 -freciprocal-math)

add_library(seventh STATIC seventh.c)
target_precompile_headers(seventh PRIVATE parts.h)
add_library(third SHARED third.c)
set_target_properties(third PROPERTIES VERSION 1.0 SOVERSION 1)
add_executable(app main.c tenth.c)
target_link_libraries(app seventh third)

enable_testing()
add_test(NAME app COMMAND app)
