/* What the driver and runtime/trap agree on. */
#pragma once

/* Which results to trap. */
#define BMOA_ENV_TRAP "BMOA_TRAP"
#define BMOA_TRAP_NAN "nan"
#define BMOA_TRAP_INFINITY "infinity"
/* If set, the tags of the only sites that keep such results, each between commas. At any other
 * site, a finite number takes their place. */
#define BMOA_ENV_TRAP_SPARED "BMOA_TRAP_SPARED"

/* A file in the output folder, with a line for each site in the order in which they arose:
 *   TAG, then for each frame, the innermost first, ADDRESS and FILE
 * The fields are separated by tabs. An address is that in its file, in hex. */
#define BMOA_TRAP_SITES "trap-sites"
/* A line of its own there: a process has had too many traps, and has run on without. */
#define BMOA_TRAP_GAVE_UP "gave up"

/* A NaN carries its site's tag in this many bits, which follow the quiet bit and a zero. A
 * conversion between float and double keeps them. */
enum { BMOA_TAG_BITS = 21, BMOA_TAG_SHIFT_IN_DOUBLE = 29 };
