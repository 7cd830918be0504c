file(GLOB unit_tests CONFIGURE_DEPENDS unit/*_test.c)
foreach(source IN LISTS unit_tests)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE bmoa-driver PkgConfig::CMOCKA)
  # One folder below the prefix, like the driver, so that they find the plugin and the runtime.
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/unit)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT G_SLICE=always-malloc)
endforeach()

foreach(source observe/Inputs/compare-runs.c observe/Inputs/link-observed.c
               runs/Inputs/run-isolated.c)
  get_filename_component(tool ${source} NAME_WE)
  add_executable(${tool} ${source})
  target_link_libraries(${tool} PRIVATE bmoa-driver)
  set_target_properties(${tool} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/unit)
endforeach()

set(tools ${LLVM_${BMOA_MAIN_MAJOR}_TOOLS})
find_program(BMOA_LIT NAMES lit lit.py llvm-lit HINTS ${tools} ${tools}/../build/utils/lit)

# add_lit_test(NAME MAJOR OPTION-OR-FOLDER...)
function(add_lit_test name major)
  add_test(NAME ${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
           COMMAND ${BMOA_LIT} -sv -Dbuild=${PROJECT_BINARY_DIR} -Dllvm=${major} ${ARGN})
  set_tests_properties(${name} PROPERTIES RUN_SERIAL ON)
endfunction()

# Older majors run only what depends on the version.
foreach(major IN LISTS BMOA_BUILT_MAJORS)
  if(BMOA_SANITIZE_RUNTIME)
    add_lit_test(lit-runtime ${major} -Dasan-runtime=${BMOA_ASAN_LINK} observe shadow)
  elseif(BMOA_SANITIZE)
    # These test the plugin, the packaging, the labels, or the runtime, which has its own turn.
    set(other_parts ":: (pass|install|observe|shadow|cases)/")
    # These only repeat, on random programs, what other tests run once.
    set(seeded "/(properties|routes|random|planted|mutants)[.]test")
    add_lit_test(lit-driver ${major} "--filter-out=${other_parts}|${seeded}" .)
  elseif(major EQUAL BMOA_MAIN_MAJOR)
    add_lit_test(lit-${major} ${major} .)
  else()
    add_lit_test(lit-${major} ${major} pass shadow)
  endif()
endforeach()

if(BMOA_SANITIZE AND NOT BMOA_SANITIZE_RUNTIME)
  add_subdirectory(fuzz)
endif()
