# bmoa-call runs single functions for the snapshot gate. It maps memory at fixed addresses and handles
# its own faults, which no sanitizer allows.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(bmoa-call ${sources})
target_compile_options(bmoa-call PRIVATE -O2 -fno-sanitize=all -U_FORTIFY_SOURCE)
target_link_options(bmoa-call PRIVATE -pie -Wl,-z,now)
set_source_files_properties(probe.c PROPERTIES COMPILE_OPTIONS "-mgeneral-regs-only;-fno-builtin")
set_target_properties(bmoa-call PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${BMOA_RUNTIME_DIR})
