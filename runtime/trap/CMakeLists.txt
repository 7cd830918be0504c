# libbmoa-trap.a, which is linked whole into a program whose first NaN or infinity is looked for.
add_library(bmoa-trap STATIC registers.c sites.c trap.c)
target_compile_options(bmoa-trap PRIVATE -fno-lto -fno-sanitize=address -mgeneral-regs-only)
