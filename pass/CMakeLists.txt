# One plugin for each LLVM major: lib/bmoa/llvm-N/libBMOA.so. lib/libBMOA.so links to the newest.
set(BMOA_LLVM_MAJORS "22;21;20;19" CACHE STRING "LLVM majors to build a plugin for, if installed")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
set(built_majors)
foreach(major IN LISTS BMOA_LLVM_MAJORS)
  find_program(BMOA_LLVM_CONFIG_${major} llvm-config-${major})
  if(NOT BMOA_LLVM_CONFIG_${major})
    continue()
  endif()
  execute_process(COMMAND ${BMOA_LLVM_CONFIG_${major}} --includedir OUTPUT_VARIABLE llvm_headers
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  if(NOT EXISTS ${llvm_headers}/llvm/IR/Module.h)
    continue()
  endif()

  set(plugin bmoa-plugin-${major})
  add_library(${plugin} MODULE ${sources})
  target_include_directories(${plugin} PRIVATE . ../runtime)
  target_include_directories(${plugin} SYSTEM PRIVATE ${llvm_headers})
  target_compile_options(${plugin} PRIVATE -fno-exceptions -fno-rtti -O1)
  set_target_properties(${plugin} PROPERTIES OUTPUT_NAME BMOA CXX_VISIBILITY_PRESET hidden
                        LIBRARY_OUTPUT_DIRECTORY ${BMOA_LIB_DIR}/bmoa/llvm-${major})
  # Parsing these takes most of a file's time. A compiler cache does better without.
  if(NOT CMAKE_CXX_COMPILER_LAUNCHER)
    target_precompile_headers(${plugin} PRIVATE <llvm/Analysis/LoopInfo.h> <llvm/IR/IRBuilder.h>
      <llvm/IR/DebugInfoMetadata.h> <llvm/IR/DiagnosticInfo.h> <llvm/IR/IntrinsicInst.h>
      <llvm/IR/Module.h> <llvm/IR/PassManager.h> <llvm/Support/CommandLine.h> <llvm/Support/JSON.h>)
  endif()
  list(APPEND built_majors ${major})
endforeach()

if(NOT built_majors)
  message(FATAL_ERROR "Found no headers of LLVM ${BMOA_LLVM_MAJORS}: install llvm-22-dev")
endif()
list(GET built_majors 0 newest)
file(MAKE_DIRECTORY ${BMOA_LIB_DIR})
file(CREATE_LINK bmoa/llvm-${newest}/libBMOA.so ${BMOA_LIB_DIR}/libBMOA.so SYMBOLIC)
set(BMOA_BUILT_MAJORS ${built_majors} PARENT_SCOPE)
