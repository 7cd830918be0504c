# One plugin for each LLVM major: lib/bmoa/llvm-N/libBMOA.so, which checks its host and then loads
# libBMOA-passes.so. lib/libBMOA.so links to the first major's.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/Loader.cpp)

foreach(major IN LISTS BMOA_BUILT_MAJORS)
  message(STATUS "Building the plugin for LLVM ${major}, whose tools are in ${LLVM_${major}_TOOLS}")
  set(folder ${BMOA_LIB_DIR}/bmoa/llvm-${major})
  file(WRITE ${folder}/tools.txt ${LLVM_${major}_TOOLS})

  set(passes bmoa-plugin-${major})
  set(loader bmoa-plugin-${major}-loader)
  add_library(${passes} MODULE ${sources})
  add_library(${loader} MODULE Loader.cpp)
  set_target_properties(${passes} PROPERTIES OUTPUT_NAME BMOA-passes)
  set_target_properties(${loader} PROPERTIES OUTPUT_NAME BMOA)
  foreach(target ${passes} ${loader})
    target_include_directories(${target} PRIVATE . ../runtime)
    target_include_directories(${target} SYSTEM PRIVATE ${LLVM_${major}_INCLUDES})
    # These macros shape LLVM's classes, so they follow its build and not ours.
    target_compile_options(${target} PRIVATE -fno-exceptions -fno-rtti -O1 ${LLVM_${major}_DEFINITIONS}
                           $<IF:$<BOOL:${LLVM_${major}_ASSERTS}>,-UNDEBUG,-DNDEBUG>)
    set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET hidden
                          LIBRARY_OUTPUT_DIRECTORY ${folder})
  endforeach()

  # A statically linked host has only the functions that it uses.
  target_link_options(${passes} PRIVATE LINKER:-z,lazy)

  # Compiler caches look only at the loader, so it carries a digest of the passes.
  set(digest ${CMAKE_CURRENT_BINARY_DIR}/build-id-${major})
  add_custom_command(OUTPUT ${digest} DEPENDS ${passes} VERBATIM
                     COMMAND sh -c [[printf %.53s "--build-id=0x`sha1sum <"$0"`" >"$1"]]
                             $<TARGET_FILE:${passes}> ${digest})
  target_sources(${loader} PRIVATE ${digest})
  target_link_options(${loader} PRIVATE LINKER:@${digest})
  target_link_libraries(${loader} PRIVATE ${CMAKE_DL_LIBS})
  set_target_properties(${loader} PROPERTIES LINK_DEPENDS ${digest})

  # Parsing these takes most of a file's time. A compiler cache does better without.
  if(NOT CMAKE_CXX_COMPILER_LAUNCHER)
    target_precompile_headers(${passes} PRIVATE <llvm/Analysis/LoopInfo.h> <llvm/IR/IRBuilder.h>
      <llvm/IR/DebugInfoMetadata.h> <llvm/IR/DiagnosticInfo.h> <llvm/IR/IntrinsicInst.h>
      <llvm/IR/Module.h> <llvm/IR/PassManager.h> <llvm/Support/CommandLine.h> <llvm/Support/JSON.h>)
  endif()
endforeach()

file(CREATE_LINK bmoa/llvm-${BMOA_MAIN_MAJOR}/libBMOA.so ${BMOA_LIB_DIR}/libBMOA.so SYMBOLIC)
