# The runtime is linked into users' programs, so it lives in a folder named after their processor.
set(BMOA_RUNTIME_DIR ${BMOA_LIB_DIR}/bmoa/${CMAKE_SYSTEM_PROCESSOR})
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${BMOA_RUNTIME_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${BMOA_RUNTIME_DIR})
include_directories(. include)
add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)

# Any program can link a runtime whose checks only trap. ASan needs its library, which observe.flags
# then brings along.
if(BMOA_SANITIZE)
  add_compile_options(-g -fsanitize=undefined -fsanitize-trap=undefined)
endif()
if(BMOA_SANITIZE_RUNTIME)
  add_compile_options(-fsanitize=address)
  execute_process(COMMAND ${CMAKE_C_COMPILER}
                          -print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so
                  OUTPUT_VARIABLE asan OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  cmake_path(GET asan PARENT_PATH asan_folder)
  set(BMOA_ASAN_LINK ${asan},-rpath,${asan_folder})
  set(BMOA_ASAN_LINK ${BMOA_ASAN_LINK} PARENT_SCOPE)
endif()

add_subdirectory(observe)
add_subdirectory(trace)

# These need a 64-bit address space.
if(CMAKE_SIZEOF_VOID_P EQUAL 8)
  add_subdirectory(shadow)
  add_subdirectory(call)
  add_subdirectory(dry)
endif()

# Few other processors can trap floating-point exceptions.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_subdirectory(trap)
endif()
