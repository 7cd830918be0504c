# Builds the runtime a second time, for AArch64, if this machine can link such programs with MPFR.
option(BMOA_AARCH64 "Also build the runtime for AArch64, if its libraries are installed" ON)
if(NOT BMOA_AARCH64 OR CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  return()
endif()

set(triple aarch64-linux-gnu)
find_program(BMOA_CROSS_CLANG clang-${BMOA_NEWEST_MAJOR})
execute_process(COMMAND ${BMOA_CROSS_CLANG} --target=${triple} -shared -x c /dev/null -include
                        mpfr.h -lmpfr -o /dev/null RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
if(failed)
  message(STATUS "No runtime for AArch64: docs/install.md lists the packages that it needs")
  return()
endif()

include(ExternalProject)
ExternalProject_Add(bmoa-runtime-aarch64
  SOURCE_DIR ${PROJECT_SOURCE_DIR}
  PREFIX aarch64
  CMAKE_ARGS -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64
             -DCMAKE_C_COMPILER=${BMOA_CROSS_CLANG} -DCMAKE_C_COMPILER_TARGET=${triple}
             -DCMAKE_C_FLAGS= -DCMAKE_BUILD_TYPE=${CMAKE_BUILD_TYPE}
             -DBMOA_WERROR=${BMOA_WERROR} -DBMOA_RUNTIME_FOR=${PROJECT_BINARY_DIR}
  BUILD_ALWAYS ON
  INSTALL_COMMAND "")
