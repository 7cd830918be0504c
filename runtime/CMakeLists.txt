# The runtime is linked into users' programs, so it lives in a folder named after their processor.
set(BMOA_RUNTIME_DIR ${BMOA_LIB_DIR}/bmoa/${CMAKE_SYSTEM_PROCESSOR})
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${BMOA_RUNTIME_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${BMOA_RUNTIME_DIR})
include_directories(. include)
add_compile_definitions(_GNU_SOURCE)

add_subdirectory(observe)

add_subdirectory(shadow)
