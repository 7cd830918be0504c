file(GLOB unit_tests CONFIGURE_DEPENDS unit/*_test.c)
foreach(source IN LISTS unit_tests)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE bmoa-driver PkgConfig::CMOCKA)
  # One folder below the prefix, like the driver, so that they find the plugin and the runtime.
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/unit)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

foreach(tool compare-runs link-observed)
  add_executable(${tool} observe/Inputs/${tool}.c)
  target_link_libraries(${tool} PRIVATE bmoa-driver)
  set_target_properties(${tool} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/unit)
endforeach()

# lit runs the whole suite on the newest LLVM, and on older ones what depends on the version.
find_program(BMOA_LIT NAMES lit lit.py
             HINTS /usr/lib/llvm-${BMOA_NEWEST_MAJOR}/bin /usr/lib/llvm-${BMOA_NEWEST_MAJOR}/build/utils/lit)
foreach(major IN LISTS BMOA_BUILT_MAJORS)
  set(suites ${CMAKE_CURRENT_SOURCE_DIR})
  if(NOT major EQUAL BMOA_NEWEST_MAJOR)
    set(suites pass shadow)
    list(TRANSFORM suites PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  endif()
  add_test(NAME lit-${major}
           COMMAND ${BMOA_LIT} -sv -Dbuild=${PROJECT_BINARY_DIR} -Dllvm=${major} ${suites})
endforeach()

if(BMOA_SANITIZE)
  add_subdirectory(fuzz)
endif()
