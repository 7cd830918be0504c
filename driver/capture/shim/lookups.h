/* The log in which a compiler says what it looked at: a LookupKind, a name and a NUL for each. */
#pragma once

/* Holds the log's path. */
#define LOOKUPS_VARIABLE "BMOA_LOOKUPS"

typedef enum {
  LOOKUP_CONTENTS = 'c',   /* a file, whether it was there or not */
  LOOKUP_STATUS = 's',     /* only whether it is there, and of which type */
  LOOKUP_LISTING = 'l',    /* the names in a folder */
  LOOKUP_VARIABLE = 'v',   /* of the environment */
  LOOKUP_ENVIRONMENT = 'e' /* all of its variables */
} LookupKind;
