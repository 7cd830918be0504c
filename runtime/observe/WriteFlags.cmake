# Writes to FLAGS a --wrap for each wrapper in ARCHIVE, so that no list has to be kept in step.
execute_process(COMMAND ${NM} --defined-only ${ARCHIVE} OUTPUT_VARIABLE symbols
                COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " W __wrap_[A-Za-z0-9_]+" flags "${symbols}")
list(TRANSFORM flags REPLACE " W __wrap_" "--wrap=")
# Libraries that follow the archive call the C wrappers, and bmoa.h's weak reference pulls nothing.
list(APPEND flags -u __wrap_printf -u __wrap_puts -u __wrap_clock_gettime -u bmoa_output)
# A library loaded with dlopen then records through the program's copy of the runtime.
string(REGEX MATCHALL " T bmoa_[a-z_]+" entries "${symbols}")
list(TRANSFORM entries REPLACE " T " "--export-dynamic-symbol=")
list(APPEND flags ${entries} ${ALSO})
list(JOIN flags "," flags)
file(WRITE ${FLAGS} "-Wl,${flags}\n")
