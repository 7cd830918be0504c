#include "support/causes.h"

const CauseInfo cause_table[CAUSE_COUNT] = {
    [CAUSE_UNKNOWN] = {"unknown", "no experiment showed why", NULL, NULL},
    [CAUSE_CONSTANT_FOLDING] = {"constant-folding",
                                "the compiler evaluates a call, and the library gives other bits",
                                "pass the argument through a volatile variable", NULL},
    [CAUSE_LIBRARY_CALL] = {"library-call", "a library gives other bits for the same call",
                            "for equal bits, give both sides one library, set up alike", NULL},
    [CAUSE_WORK_SPLIT] = {"work-split", "threads or ranks add the same terms in other groups",
                          "for equal bits, add in blocks that do not depend on the threads", NULL},
    [CAUSE_DIFFERENT_CODE] = {"different-code", "the sides run other operations",
                              "for equal bits, make both sides choose the same code", NULL},
    [CAUSE_INVALID_CONVERSION] = {"invalid-conversion",
                                  "a number is converted to an integer type that cannot hold it",
                                  "bring the number into the integer's range before converting it",
                                  "-fsanitize=float-cast-overflow"},
    [CAUSE_UNINITIALIZED_VALUE] = {"uninitialized-value", "a value is read before it is set",
                                   "set the value before it is read", "-fsanitize=memory"}};

Cause cause_named(const char *name) {
  for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
    if (g_strcmp0(name, cause_table[cause].name) == 0)
      return cause;
  return CAUSE_UNKNOWN;
}

json_t *causes_to_json(Causes causes) {
  json_t *names = json_array();
  for (Cause cause = CAUSE_UNKNOWN + 1; cause < CAUSE_COUNT; cause++)
    if (causes & (1U << cause))
      json_array_append_new(names, json_string(cause_table[cause].name));
  return names;
}

const char *causes_label(Causes causes, const char *label) {
  causes &= ~(1U << CAUSE_UNKNOWN);
  if (!causes)
    return label;
  const char *first = cause_table[__builtin_ctz(causes)].name;
  bool is_alone = g_str_equal(label, "unknown") || g_str_equal(label, first);
  return __builtin_popcount(causes) == 1 && is_alone ? first : "mixed";
}

const SignInfo sign_table[SIGN_COUNT] = {
    [SIGN_NONE] = {"none", CAUSE_UNKNOWN, false},
    [SIGN_OTHER_INPUT] = {"other-input", CAUSE_UNKNOWN, false},
    [SIGN_PROCESSOR] = {"processor", CAUSE_UNKNOWN, true},
    [SIGN_FOLDED] = {"folded", CAUSE_CONSTANT_FOLDING, true},
    [SIGN_REPLACED] = {"replaced", CAUSE_DIFFERENT_CODE, true},
    [SIGN_RETURNED] = {"returned", CAUSE_LIBRARY_CALL, true},
    [SIGN_WRITTEN] = {"written", CAUSE_LIBRARY_CALL, true},
    [SIGN_SAME_TERMS] = {"same-terms", CAUSE_WORK_SPLIT, false},
    [SIGN_OTHER_OPERATIONS] = {"other-operations", CAUSE_DIFFERENT_CODE, false},
    [SIGN_OTHER_CONSTANT] = {"other-constant", CAUSE_DIFFERENT_CODE, false},
    [SIGN_OTHER_INTEGER] = {"other-integer", CAUSE_DIFFERENT_CODE, false},
    [SIGN_OUT_OF_RANGE] = {"out-of-range", CAUSE_INVALID_CONVERSION, true},
    [SIGN_FOLLOWS_FILL] = {"follows-fill", CAUSE_UNINITIALIZED_VALUE, false}};

Sign sign_named(const char *name) {
  for (Sign sign = 0; sign < SIGN_COUNT; sign++)
    if (g_strcmp0(name, sign_table[sign].name) == 0)
      return sign;
  return SIGN_NONE;
}
