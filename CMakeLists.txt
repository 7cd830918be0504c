cmake_minimum_required(VERSION 3.25)
project(BMOA VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Attribution of floating-point deviations to compiler mechanisms")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(BMOA_WERROR "Treat compiler warnings as errors" OFF)

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${BMOA_WERROR})
add_compile_options(-Wall -Wextra)

# The build tree has the layout of an installation, so the driver finds its files in both.
set(BMOA_BIN_DIR ${PROJECT_BINARY_DIR}/bin)
set(BMOA_LIB_DIR ${PROJECT_BINARY_DIR}/lib)
configure_file(runtime/include/bmoa.h include/bmoa.h COPYONLY)

# CrossRuntime.cmake comes back here to add another processor's runtime to its own build tree.
if(BMOA_RUNTIME_FOR)
  set(BMOA_LIB_DIR ${BMOA_RUNTIME_FOR}/lib)
  set(ENV{PKG_CONFIG_LIBDIR} /usr/lib/${CMAKE_C_COMPILER_TARGET}/pkgconfig)
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(MPFR REQUIRED IMPORTED_TARGET mpfr)
add_subdirectory(runtime)
if(BMOA_RUNTIME_FOR)
  return()
endif()

enable_language(CXX)
add_subdirectory(pass)
add_subdirectory(driver)
add_subdirectory(kernels)
include(utils/cmake/CrossRuntime.cmake)

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(test)
endif()
