/* AArch64. Added code borrows x16 and x30, and keeps them below the stack pointer meanwhile. */
#include "execute/isa.h"

#define SAVE "stp x16, x30, [sp, #-16]!\n"
#define RESTORE "ldp x16, x30, [sp], #16\n"
enum { PIECE_BITS = 16 };

/* From a register such as v1.4s or d0; 0 for any other operand. */
static uint32_t shape_of(unsigned test, const char *operand) {
  static const char sizes[] = "bhsd";
  const char *dot = *operand == 'v' ? strchr(operand, '.') : NULL;
  char *letter = (char *)operand;
  unsigned lanes = dot ? (unsigned)strtoul(dot + 1, &letter, 10) : g_ascii_isdigit(operand[1]);
  const char *size = *letter ? strchr(sizes, *letter) : NULL;
  return size && lanes ? probe_shape(test, 1U << (size - sizes), lanes) : 0;
}

static unsigned test_of(const char *mnemonic) {
  static const struct {
    const char *mnemonics;
    unsigned test;
  } tests[] = {{" fcmgt fcmge fcmlt fcmle ", PROBE_ORDER | PROBE_REAL},
               {" fcmeq ", PROBE_EQUALITY | PROBE_REAL},
               {" fmin fmax fminnm fmaxnm ", PROBE_EXTREMUM | PROBE_REAL},
               {" cmgt cmge cmlt cmle ", PROBE_ORDER | PROBE_SIGNED},
               {" cmhi cmhs ", PROBE_ORDER},
               {" cmeq ", PROBE_EQUALITY},
               {" smin smax ", PROBE_EXTREMUM | PROBE_SIGNED},
               {" umin umax ", PROBE_EXTREMUM}};
  for (size_t i = 0; i < G_N_ELEMENTS(tests); i++)
    if (is_among(mnemonic, tests[i].mnemonics))
      return tests[i].test;
  return PROBE_RESULT;
}

static void read_comparison(Meaning *meaning, const char *mnemonic, const char *operands) {
  unsigned test = test_of(mnemonic);
  g_auto(GStrv) parts = test != PROBE_RESULT ? operands_of(operands) : NULL;
  if (parts && g_strv_length(parts) == 3) {
    bool finds_nans = test & PROBE_REAL && g_str_equal(parts[1], parts[2]);
    meaning->comparison = shape_of(finds_nans ? PROBE_UNORDERED | PROBE_REAL : test, parts[1]);
  }
  /* SVE's, and those of absolute values. */
  meaning->is_unobservable = (parts && !meaning->comparison) ||
                             is_among(mnemonic, " facgt facge ") ||
                             (*operands == 'p' && strstr(mnemonic, "cm"));
}

static void read_condition(Meaning *meaning, const char *mnemonic, const char *operands) {
  static const char conditions[] = " eq ne cs hs cc lo mi pl vs vc hi ls ge lt gt le ";
  const char *last = strrchr(operands, ' ');
  const char *suffix = mnemonic + 1 + (mnemonic[1] == '.');
  if (*mnemonic == 'b' && is_among(suffix, conditions)) {
    meaning->flow = FLOW_BRANCH;
    g_strlcpy(meaning->condition, suffix, sizeof meaning->condition);
  } else if (last && strchr(mnemonic, 'c') && meaning->flow == FLOW_ON &&
             is_among(last + 1, conditions)) {
    g_strlcpy(meaning->condition, last + 1, sizeof meaning->condition);
  }
  meaning->is_ordering = *meaning->condition && !is_among(meaning->condition, " eq ne vs vc ");
}

static Roundings roundings_of(const char *mnemonic) {
  static const char *const mnemonics[DIRECTIONS] = {[TO_EVEN] =
                                                        " frintn frintx frinti fcvtns fcvtnu ",
                                                    [DOWNWARDS] = " frintm fcvtms fcvtmu ",
                                                    [UPWARDS] = " frintp fcvtps fcvtpu ",
                                                    [TO_ZERO] = " frintz fcvtzs fcvtzu ",
                                                    [TO_AWAY] = " frinta fcvtas fcvtau "};
  for (Direction direction = 0; *mnemonic == 'f' && direction < DIRECTIONS; direction++)
    if (is_among(mnemonic, mnemonics[direction]))
      return roundings_to_integer(direction);
  return 0;
}

static Meaning meaning_of(const char *mnemonic, const char *operands) {
  Meaning meaning = {
      .flow = is_among(mnemonic, " b br ")                ? FLOW_JUMP
              : is_among(mnemonic, " cbz cbnz tbz tbnz ") ? FLOW_BRANCH
              : is_among(mnemonic, " bl blr ")            ? FLOW_CALL
              : is_among(mnemonic, " ret retaa brk ")     ? FLOW_END
                                                          : FLOW_ON,
      .sets = is_among(mnemonic, " cmp cmn subs ccmp ccmn ")          ? SETS_BY_INTEGERS
              : is_among(mnemonic, " fcmp fcmpe fccmp fccmpe ")       ? SETS_BY_REALS
              : is_among(mnemonic, " tst adds ands bics negs ptest ") ? SETS_OTHERWISE
                                                                      : SETS_NOTHING,
      .is_floating =
          (*mnemonic == 'f' && !g_str_equal(mnemonic, "fmov")) || strstr(mnemonic, "cvt"),
      .forbidden = is_among(mnemonic, " svc hvc smc ")                     ? END_SYSTEM_CALL
                   : strstr(operands, "tprel") || strstr(operands, ":tls") ? END_FOREIGN_CODE
                                                                           : END_RETURNED};
  meaning.is_fused = is_among(mnemonic, " fmla fmls fmadd fmsub fnmadd fnmsub ");
  meaning.roundings = meaning.is_fused || is_among(mnemonic, " fadd faddp fsub ")
                          ? ROUNDS_SUMS
                          : roundings_of(mnemonic);
  read_condition(&meaning, mnemonic, operands);
  read_comparison(&meaning, mnemonic, operands);
  if (is_among(mnemonic,
               " fadd faddp fsub fabd fmul fnmul fdiv fsqrt fmla fmls fmadd fmsub fnmadd fnmsub "
               "frecpe frecps frsqrte frsqrts fcvtn ") ||
      (g_str_equal(mnemonic, "fcvt") && *operands == 's'))
    meaning.result = shape_of(PROBE_RESULT, operands);
  return meaning;
}

static bool is_symbol(const AssemblyLine *line, const char *at) {
  bool is_last = !strchr(at, ',');
  return is_last && (is_among(line->word, " b bl adrp adr ") && !strchr(at, ':'));
}

static void read_immediates(const AssemblyLine *line, Immediates *immediates) {
  const char *comma = strchr(line->operands, ',');
  const char *number = comma ? comma + 1 + strspn(comma + 1, " #") : "";
  if (!g_ascii_isdigit(*number) && *number != '-')
    return;
  const char *shift = strstr(number, "lsl");
  unsigned bits = shift ? strtoul(shift + strcspn(shift, G_CSET_DIGITS), NULL, 10) % 64 : 0;
  guint64 value = g_ascii_strtoull(number, NULL, 0) << bits;
  bool is_wide = *line->operands == 'x' || strstr(line->operands, ".2d");
  if (g_str_equal(line->word, "fmov")) {
    double real = g_ascii_strtod(number, NULL);
    memcpy(&value, &real, sizeof value);
    immediates_add_word(immediates, value, true);
  } else if (is_among(line->word, " mov movk movi ")) {
    immediates->built = value + (g_str_equal(line->word, "movk") ? immediates->built : 0);
    if (value >> PIECE_BITS)
      immediates_add_word(immediates, is_wide ? immediates->built : (guint32)immediates->built,
                          is_wide);
  } else if (line->meaning.sets == SETS_BY_INTEGERS) {
    g_array_append_val(immediates->integers, value);
  }
}

static void emit_number(GString *out, const char *name, uint32_t number) {
  g_string_append_printf(out, "movz %s, #%u\nmovk %s, #%u, lsl #16\n", name, number & G_MAXUINT16,
                         name, number >> PIECE_BITS);
}

static void emit_sum(GString *out, const char *name, const char *symbol, uint32_t number) {
  g_string_append_printf(out, "movz %s, #:abs_g1:%s+%u\nmovk %s, #:abs_g0_nc:%s+%u\n", name, symbol,
                         number, name, symbol, number);
}

static void emit_flag(GString *out, uint32_t flag) {
  g_string_append(out, SAVE "mov w30, #1\n");
  emit_sum(out, "x16", FIRST_FLAG, CALL_FLAGS + flag);
  g_string_append(out, "strb w30, [x16]\n" RESTORE);
}

static void emit_condition(GString *out, const AssemblyLine *line, uint32_t flag) {
  const char *target = strrchr(line->operands, ',');
  if (*line->meaning.condition || !target)
    g_string_append_printf(out, "b.%s 91f\n", line->meaning.condition);
  else
    g_string_append_printf(out, "%s %.*s, 91f\n", line->word, (int)(target - line->operands),
                           line->operands);
  emit_flag(out, flag + 1);
  g_string_append(out, "b 92f\n91:");
  emit_flag(out, flag);
  g_string_append(out, "92:\n");
}

static void emit_tie(GString *out, const AssemblyLine *line, uint32_t flag) {
  long number = *line->operands == 'x' ? strtol(line->operands + 1, NULL, 10) : -1;
  if (number >= 0 && is_among(line->word, " cmp ccmp ")) {
    g_string_append_printf(out, SAVE "mov x30, x%ld\n", number);
    emit_sum(out, "x16", FIRST_COMPARED, (uint32_t)(CALL_COMPARED + flag * sizeof(gint64)));
    g_string_append(out, "str x30, [x16]\n" RESTORE);
  }
  g_string_append_printf(out, "%s %s\nb.ne 91f\n", line->word, line->operands);
  emit_flag(out, flag);
  g_string_append(out, "91:\n");
}

static void emit_store(GString *out, const char *operand, size_t offset) {
  g_string_append_printf(out, "str q%ld, [x16, #%zu]\n", strtol(operand + 1, NULL, 10), offset);
}

static void emit_probe(GString *out, const AssemblyLine *line, uint32_t shape, uint32_t flag) {
  g_auto(GStrv) parts = operands_of(line->operands);
  bool is_result = (shape & PROBE_TEST_MASK) == PROBE_RESULT;
  const char *left = parts[is_result ? 0 : 2];
  g_string_append(out, SAVE);
  emit_number(out, "x16", CALL_STATE);
  if (g_ascii_isalpha(*left))
    emit_store(out, left, offsetof(CallState, left));
  if (!is_result)
    emit_store(out, parts[1], offsetof(CallState, right));
  emit_sum(out, "w30", FIRST_FLAG, flag);
  g_string_append_printf(out, "str w30, [x16, #%zu]\n", offsetof(CallState, flag));
  emit_number(out, "w30", shape | (g_ascii_isalpha(*left) ? 0 : PROBE_WITH_ZERO));
  g_string_append_printf(out, "str w30, [x16, #%zu]\nldr x16, [x16, #%zu]\nblr x16\n" RESTORE,
                         offsetof(CallState, shape), offsetof(CallState, probe));
}

static void emit_steps(GString *out, unsigned steps) {
  enum { LARGEST_IMMEDIATE = 4095 };
  g_string_append(out, SAVE);
  emit_number(out, "x16", STATE_AT(steps));
  g_string_append_printf(
      out,
      "ldr x30, [x16]\nsub x30, x30, #%u\nstr x30, [x16]\ntbz x30, #63, 91f\nbrk #1\n91:" RESTORE,
      MIN(steps, LARGEST_IMMEDIATE));
}

static void emit_stop(GString *out, CallEnd end) {
  emit_number(out, "x16", STATE_AT(stop));
  g_string_append_printf(out, "mov w17, #%d\nstr w17, [x16]\nbrk #1\n", end);
}

/* Any call may change x16 and x17. */
static void emit_import(GString *out, uint32_t index) {
  emit_number(out, "x16", STATE_AT(import));
  emit_sum(out, "w17", FIRST_IMPORT, index);
  g_string_append(out, "str w17, [x16]\n");
  emit_sum(out, "x16", FIRST_SLOT, (uint32_t)(CALL_SLOTS + index * sizeof(gint64)));
  g_string_append(out, "ldr x16, [x16]\nbr x16\n");
}

const Isa isa_aarch64 = {"aarch64",       "//",       meaning_of,     is_symbol,
                         read_immediates, emit_flag,  emit_condition, emit_tie,
                         emit_probe,      emit_steps, emit_stop,      emit_import};
