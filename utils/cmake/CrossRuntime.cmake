# Builds the runtime again for each other processor whose programs this machine can link.
option(BMOA_AARCH64 "Also build the runtime for AArch64, if its libraries are installed" ON)
option(BMOA_I386 "Also build the runtime for 32-bit x86, if its libraries are installed" ON)
find_program(BMOA_CROSS_CLANG ${BMOA_CLANG})
include(ExternalProject)

# The further arguments are the headers and libraries that it needs.
function(add_cross_runtime processor)
  set(triple ${processor}-linux-gnu)
  execute_process(COMMAND ${BMOA_CROSS_CLANG} --target=${triple} -shared -x c /dev/null ${ARGN}
                          -o /dev/null RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  if(failed)
    message(STATUS "No runtime for ${processor}: docs/install.md lists the packages that it needs")
    return()
  endif()
  ExternalProject_Add(bmoa-runtime-${processor}
    SOURCE_DIR ${PROJECT_SOURCE_DIR}
    PREFIX ${processor}
    CMAKE_ARGS -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=${processor}
               -DCMAKE_C_COMPILER=${BMOA_CROSS_CLANG} -DCMAKE_C_COMPILER_TARGET=${triple}
               -DCMAKE_C_FLAGS= -DCMAKE_BUILD_TYPE=${CMAKE_BUILD_TYPE}
               -DBMOA_WERROR=${BMOA_WERROR} -DBMOA_RUNTIME_FOR=${PROJECT_BINARY_DIR}
    BUILD_ALWAYS ON
    INSTALL_COMMAND "")
endfunction()

if(BMOA_AARCH64 AND NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  add_cross_runtime(aarch64 -include mpfr.h -lmpfr)
endif()
if(BMOA_I386 AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  add_cross_runtime(i386 -include errno.h)
endif()
