# find_package(BMOA). docs/install.md describes these targets and functions.
if(CMAKE_VERSION VERSION_LESS 3.20)
  message(FATAL_ERROR "BMOA's package needs CMake 3.20 or later")
endif()
if(TARGET BMOA::bmoa)
  return()
endif()
cmake_policy(VERSION 3.20)

file(REAL_PATH "${CMAKE_CURRENT_LIST_DIR}" _bmoa_prefix)
get_filename_component(_bmoa_prefix "${_bmoa_prefix}/../../.." ABSOLUTE)

add_executable(BMOA::bmoa IMPORTED)
set_target_properties(BMOA::bmoa PROPERTIES IMPORTED_LOCATION "${_bmoa_prefix}/bin/bmoa")

add_library(BMOA::header INTERFACE IMPORTED)
target_include_directories(BMOA::header INTERFACE "${_bmoa_prefix}/include")

set(_bmoa_runtime "${_bmoa_prefix}/lib/bmoa/${CMAKE_SYSTEM_PROCESSOR}")
if(EXISTS "${_bmoa_runtime}/observe.flags")
  file(STRINGS "${_bmoa_runtime}/observe.flags" _bmoa_wraps)
  add_library(BMOA::runtime STATIC IMPORTED)
  set_target_properties(BMOA::runtime PROPERTIES
    IMPORTED_LOCATION "${_bmoa_runtime}/libbmoa-observe.a"
    INTERFACE_LINK_LIBRARIES BMOA::header
    INTERFACE_LINK_OPTIONS "${_bmoa_wraps}")
endif()

# Sets `options` to what `bmoa flags ARGN` prints for each enabled language's compiler, and
# `problem` to the reason if none of them can load the plugin.
function(_bmoa_compile_options options problem)
  get_target_property(bmoa BMOA::bmoa IMPORTED_LOCATION)
  set(found "")
  set(problems "")
  foreach(language C CXX Fortran)
    if(NOT CMAKE_${language}_COMPILER_LOADED)
      continue()
    endif()
    execute_process(COMMAND "${bmoa}" flags --cc "${CMAKE_${language}_COMPILER}" ${ARGN}
                    OUTPUT_VARIABLE line ERROR_VARIABLE message RESULT_VARIABLE failed
                    OUTPUT_STRIP_TRAILING_WHITESPACE)
    if(failed)
      # Using that compiler on the target must fail: it would build without the policy.
      string(APPEND problems "${message}")
      set(line "--bmoa-has-no-plugin-for-this-${language}-compiler")
    else()
      set(usable TRUE)
    endif()
    string(REPLACE ">" "$<ANGLE-R>" line "${line}")
    string(REPLACE ";" "$<SEMICOLON>" line "${line}")
    list(APPEND found "$<$<COMPILE_LANGUAGE:${language}>:SHELL:${line}>")
  endforeach()
  if(usable)
    set(problems "")
  endif()
  set(${options} "${found}" PARENT_SCOPE)
  set(${problem} "${problems}" PARENT_SCOPE)
endfunction()

_bmoa_compile_options(_bmoa_options _bmoa_problem)
if(NOT _bmoa_problem)
  add_library(BMOA::plugin INTERFACE IMPORTED)
  target_compile_options(BMOA::plugin INTERFACE ${_bmoa_options})
endif()

# bmoa_apply_policy(TARGET FILE)
function(bmoa_apply_policy target policy)
  get_filename_component(policy "${policy}" ABSOLUTE)
  _bmoa_compile_options(options problem --policy "${policy}")
  if(problem)
    message(FATAL_ERROR "Cannot apply ${policy} to ${target}:\n${problem}")
  endif()
  # The flags hold a digest of the policy, so configuring again is what rebuilds the target.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${policy}")
  target_compile_options(${target} PRIVATE ${options})
endfunction()

# bmoa_add_snapshot_test(NAME TARGETS TARGET... [DIR FOLDER] [OPTIONS OPTION...])
function(bmoa_add_snapshot_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" DIR "TARGETS;OPTIONS")
  if(NOT arg_TARGETS OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Usage: bmoa_add_snapshot_test(NAME TARGETS ... [DIR ...] [OPTIONS ...])")
  endif()
  if(NOT arg_DIR)
    set(arg_DIR bmoa-snapshots)
  endif()
  get_filename_component(folder "${arg_DIR}" ABSOLUTE)
  set_target_properties(${arg_TARGETS} PROPERTIES EXPORT_COMPILE_COMMANDS ON)
  set(options --dir "${folder}" --out "${CMAKE_CURRENT_BINARY_DIR}/bmoa-${name}"
              -p "${CMAKE_BINARY_DIR}/compile_commands.json" ${arg_OPTIONS})
  # Snapshots name files from here, so they hold wherever the build tree is.
  set(place WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  add_test(NAME ${name} COMMAND BMOA::bmoa snapshot check ${options} ${place})
  add_custom_target(${name}-update COMMAND BMOA::bmoa snapshot update ${options} ${place} VERBATIM)
  add_dependencies(${name}-update ${arg_TARGETS})
endfunction()
