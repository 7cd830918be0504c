# NAME_fuzz starts from seeds/NAME. Its test is short and repeatable.
set(BMOA_FUZZ_OPTIONS -seed=1 -runs=5000 -max_total_time=5
    CACHE STRING "libFuzzer's options in the fuzzers' tests")

file(GLOB fuzzers CONFIGURE_DEPENDS *_fuzz.c *_fuzz.cpp)
foreach(source IN LISTS fuzzers)
  get_filename_component(fuzzer ${source} NAME_WE)
  string(REPLACE _fuzz "" name ${fuzzer})
  add_executable(${fuzzer} ${source})
  target_link_libraries(${fuzzer} PRIVATE bmoa-driver)
  target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
  set_target_properties(${fuzzer} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fuzz)

  set(scratch ${PROJECT_BINARY_DIR}/fuzz/${name})
  file(MAKE_DIRECTORY ${scratch}/corpus)
  file(GLOB seeds seeds/${name})
  add_test(NAME ${fuzzer} WORKING_DIRECTORY ${scratch}
           COMMAND ${fuzzer} -verbosity=0 -print_final_stats=1 -timeout=20 ${BMOA_FUZZ_OPTIONS}
                   corpus ${seeds})
  # A failed precondition of GLib is a finding too.
  set_tests_properties(${fuzzer} PROPERTIES LABELS fuzz
                       ENVIRONMENT "G_DEBUG=fatal-warnings;G_SLICE=always-malloc")
endforeach()

cmake_path(GET LLVM_${BMOA_MAIN_MAJOR}_TOOLS PARENT_PATH llvm)
target_sources(policy_fuzz PRIVATE ../../pass/policy/Parser.cpp)
target_include_directories(policy_fuzz PRIVATE ../../pass)
target_include_directories(policy_fuzz SYSTEM PRIVATE ${llvm}/include)
target_compile_options(policy_fuzz PRIVATE -fno-exceptions -fno-rtti -O1)
target_link_libraries(policy_fuzz PRIVATE ${llvm}/lib/libLLVM.so)

target_sources(printf_fuzz PRIVATE ../../runtime/observe/printf_format.c
                                   ../../runtime/observe/line.c)

# The runtime itself writes the seed, so that it follows the format.
add_executable(values-seed values_seed.c)
target_include_directories(values-seed PRIVATE ../../runtime)
target_link_libraries(values-seed PRIVATE bmoa-observe)
target_link_options(values-seed PRIVATE @$<TARGET_FILE_DIR:bmoa-observe>/observe.flags)
add_custom_command(TARGET values-seed POST_BUILD VERBATIM
  WORKING_DIRECTORY ${PROJECT_BINARY_DIR}/fuzz/values
  COMMAND sh -c [[BMOA_OUTPUT_DIR=$PWD "$0" >printed && head -c 4096 values-* >corpus/seed]]
          $<TARGET_FILE:values-seed>
  COMMAND sh -c "rm values-*")
add_dependencies(values_fuzz values-seed)

# Real result folders for records_fuzz. The example deviates, so explain exits with 1.
add_test(NAME records_seed WORKING_DIRECTORY ${PROJECT_BINARY_DIR}/fuzz/records
         COMMAND sh -c [["$0" explain --out explained -- "$1" -O2 -ffast-math "$2"; test $? = 1 &&
                         "$0" matrix --out studied --kernel dot-product --configuration reassociation]]
                 $<TARGET_FILE:bmoa> ${BMOA_CLANG}
                 ${PROJECT_SOURCE_DIR}/kernels/examples/odometer.c)
set_tests_properties(records_seed PROPERTIES FIXTURES_SETUP records)
set_tests_properties(records_fuzz PROPERTIES FIXTURES_REQUIRED records)
