/* x86-64 in AT&T syntax. Added code addresses its memory absolutely, and never uses the stack. */
#include "execute/isa.h"

enum { XMM_BYTES = 16, FIRST_EVEX_REGISTER = 16, LONG_IMMEDIATE = 1 << 16 };

typedef enum {
  IS_FLOATING,
  IS_ROUNDING,
  MAKES_INTEGER,
  IS_REAL_COMPARISON,
  IS_INTEGER_COMPARISON,
  IS_CONDITIONAL,
  SETS_INTEGER,
  SETS_REAL,
  SETS_OTHER,
  PATTERNS
} Pattern;

static const char *const pattern_texts[PATTERNS] = {
    [IS_FLOATING] =
        ("v?(h?add|h?sub|mul|div|sqrt|min|max|dp|rcp|rsqrt|round|rndscale|scalef|get|range|"
         "reduce|fixup|fpclass|4?f[cn]?m(add|sub)|cmp|u?comi|andn?|x?or|shuf|blend|unpck|"
         "permil)\\w*[ps][sdh][xyz]?$|v?cvt|f(add|sub|mul|div|sqrt|u?com|abs|chs)"),
    [IS_ROUNDING] = ("v?(?:h?add|h?sub|mul|div|sqrt|dp|rcp|rsqrt|round|rndscale|f[n]?m(?:add|sub)|"
                     "cvt[ps]d2)\\w*?([ps])([sd])[xy]?$"),
    [MAKES_INTEGER] = "v?(cvtt?[ps][sdh]2u?([sp]i|[dq]q|w)|round|rndscale)",
    [IS_REAL_COMPARISON] = "v?(cmp\\w*|min|max)([ps])([sdh])$",
    [IS_INTEGER_COMPARISON] = "v?p(cmp\\w*?|min|max)([su]?)([bwdq])$",
    [IS_CONDITIONAL] = "(?:j|set|f?cmov)(n?(?:[abgl]e?|[ceopsz]))[wlq]?$",
    [SETS_INTEGER] = "(cmp|test|sub)[bwlq]?$",
    [SETS_REAL] = "(v?|f)u?comi",
    [SETS_OTHER] =
        "(ad[dc]|sbb|andn?|x?or|inc|dec|neg|s[ha][lr]|bt|i?mul)[bwlq]?$|v?p?test|k(or)?test"};

static GMatchInfo *match(Pattern pattern, const char *mnemonic) {
  static GRegex *regexes[PATTERNS];
  if (!regexes[pattern])
    regexes[pattern] = g_regex_new(pattern_texts[pattern], G_REGEX_ANCHORED | G_REGEX_RAW, 0, NULL);
  GMatchInfo *info = NULL;
  if (!g_regex_match(regexes[pattern], mnemonic, 0, &info))
    g_clear_pointer(&info, g_match_info_free);
  return info;
}

static bool matches(Pattern pattern, const char *mnemonic) {
  g_autoptr(GMatchInfo) info = match(pattern, mnemonic);
  return info;
}

static char letter(const GMatchInfo *info, int group) {
  g_autofree char *text = g_match_info_fetch(info, group);
  return *text;
}

static unsigned test_of(const GMatchInfo *info) {
  g_autofree char *name = g_match_info_fetch(info, 1);
  return name[0] == 'm'        ? PROBE_EXTREMUM
         : strstr(name, "ord") ? PROBE_UNORDERED
         : strstr(name, "eq")  ? PROBE_EQUALITY
                               : PROBE_ORDER;
}

/* Shapes have one lane if the instruction is scalar, and none until its registers are known. */
static void read_shapes(const char *mnemonic, Meaning *meaning) {
  static const char sizes[] = "bwdq";
  g_autoptr(GMatchInfo) real = match(IS_REAL_COMPARISON, mnemonic);
  g_autoptr(GMatchInfo) integer = match(IS_INTEGER_COMPARISON, mnemonic);
  g_autoptr(GMatchInfo) rounding = match(IS_ROUNDING, mnemonic);
  if (real)
    meaning->comparison = probe_shape(test_of(real) | PROBE_REAL,
                                      letter(real, 3) == 'd'   ? 8
                                      : letter(real, 3) == 's' ? 4
                                                               : 2,
                                      letter(real, 2) == 's');
  if (integer)
    meaning->comparison =
        probe_shape(test_of(integer) | (letter(integer, 2) == 'u' ? 0 : PROBE_SIGNED),
                    1U << (strchr(sizes, letter(integer, 3)) - sizes), 0);
  if (rounding)
    meaning->result =
        probe_shape(PROBE_RESULT, letter(rounding, 2) == 'd' ? 8 : 4, letter(rounding, 1) == 's');
}

static Meaning meaning_of_mnemonic(const char *mnemonic) {
  Meaning meaning = {.is_floating = matches(IS_FLOATING, mnemonic),
                     .sets = matches(SETS_INTEGER, mnemonic) ? SETS_BY_INTEGERS
                             : matches(SETS_REAL, mnemonic)  ? SETS_BY_REALS
                             : matches(SETS_OTHER, mnemonic) ? SETS_OTHERWISE
                                                             : SETS_NOTHING};
  g_autoptr(GMatchInfo) conditional = match(IS_CONDITIONAL, mnemonic);
  g_autofree char *condition = conditional ? g_match_info_fetch(conditional, 1) : NULL;
  bool carries = g_str_has_prefix(mnemonic, "adc") || g_str_has_prefix(mnemonic, "sbb");
  g_strlcpy(meaning.condition,
            condition ? condition
            : carries ? "b"
                      : "",
            sizeof meaning.condition);
  meaning.is_ordering = strpbrk(meaning.condition, "abcgl");
  meaning.flow = is_among(mnemonic, " jmp jmpq notrack ")                 ? FLOW_JUMP
                 : *mnemonic == 'j' || g_str_has_prefix(mnemonic, "loop") ? FLOW_BRANCH
                 : is_among(mnemonic, " call callq ")                     ? FLOW_CALL
                 : is_among(mnemonic, " ret retq ud2 ud1l ")              ? FLOW_END
                                                                          : FLOW_ON;
  if (is_among(mnemonic, " syscall sysenter int "))
    meaning.forbidden = END_SYSTEM_CALL;
  meaning.is_fused = g_str_has_prefix(mnemonic, "vfm") || g_str_has_prefix(mnemonic, "vfnm");
  if (matches(MAKES_INTEGER, mnemonic))
    meaning.roundings = roundings_to_integer(strstr(mnemonic, "cvtt") ? TO_ZERO : TO_EVEN);
  if (meaning.is_floating && (strstr(mnemonic, "add") || strstr(mnemonic, "sub")))
    meaning.roundings = ROUNDS_SUMS;
  read_shapes(mnemonic, &meaning);
  return meaning;
}

static unsigned register_bytes(const char *text) {
  return XMM_BYTES * (strstr(text, "%zmm") ? 4 : strstr(text, "%ymm") ? 2 : 1);
}

static uint32_t with_lanes(uint32_t shape, const char *registers) {
  unsigned lane_bytes = (guint8)(shape >> PROBE_BYTES_SHIFT);
  return !shape || shape >> PROBE_LANES_SHIFT
             ? shape
             : shape | register_bytes(registers) / lane_bytes << PROBE_LANES_SHIFT;
}

/* The first of the operands that are no immediate and no {option}. */
static char **first_input(char **operands) {
  while (*operands && (**operands == '$' || **operands == '{'))
    operands++;
  return operands;
}

static void refine_comparison(Meaning *meaning, const char *operands) {
  static const unsigned real_tests[] = {PROBE_EQUALITY, PROBE_ORDER, PROBE_ORDER, PROBE_UNORDERED};
  g_auto(GStrv) parts = operands_of(operands);
  char **inputs = first_input(parts);
  uint32_t shape = with_lanes(meaning->comparison, operands);
  if (*operands == '$')
    shape = (shape & ~PROBE_TEST_MASK) | real_tests[strtol(operands + 1, NULL, 0) & 3];
  /* Comparing a register with itself makes a constant, or finds NaNs. */
  if (!inputs[0] || !inputs[1] || !strstr(inputs[1], "mm") || g_str_has_prefix(inputs[1], "%mm") ||
      (g_str_equal(inputs[0], inputs[1]) && (shape & PROBE_TEST_MASK) != PROBE_UNORDERED))
    shape = 0;
  meaning->comparison = shape;
}

/* An instruction may name its direction, in an immediate or between braces. */
static Roundings refine_roundings(Roundings usual, const char *operands) {
  enum { AS_USUAL = 4 };
  static const char letters[] = "nduz"; /* as Direction and the immediate number them */
  const char *braces = strstr(operands, "{r");
  const char *letter = braces && braces[2] ? strchr(letters, braces[2]) : NULL;
  long mode = letter             ? letter - letters
              : *operands == '$' ? strtol(operands + 1, NULL, 0)
                                 : AS_USUAL;
  return mode & AS_USUAL ? usual : roundings_to_integer((Direction)(mode % AS_USUAL));
}

static Meaning meaning_of(const char *mnemonic, const char *operands) {
  static GMutex mutex;
  static GHashTable *known;
  g_mutex_lock(&mutex);
  known = known ? known : g_hash_table_new(g_str_hash, g_str_equal);
  if (!g_hash_table_contains(known, mnemonic)) {
    Meaning made = meaning_of_mnemonic(mnemonic);
    g_hash_table_insert(known, g_strdup(mnemonic), g_memdup2(&made, sizeof made));
  }
  Meaning meaning = *(Meaning *)g_hash_table_lookup(known, mnemonic);
  g_mutex_unlock(&mutex);

  const char *last = strrchr(operands, ',');
  if (meaning.comparison)
    refine_comparison(&meaning, operands);
  if (meaning.roundings && meaning.roundings != ROUNDS_SUMS)
    meaning.roundings = refine_roundings(meaning.roundings, operands);
  meaning.result = last ? with_lanes(meaning.result, last) : 0;
  /* A register is cleared by an exclusive or with itself, which GCC does for integers too. */
  if (meaning.is_floating && strstr(mnemonic, "xor") && last && *operands == '%')
    meaning.is_floating = strncmp(operands, strchr(operands, ',') + 2, strcspn(operands, ",")) != 0;
  const char *relocation = strchr(operands, '@');
  if (relocation && (strcasestr(relocation, "tpoff") || strcasestr(relocation, "@tls")))
    meaning.forbidden = END_FOREIGN_CODE;
  return meaning;
}

/* After a prefix, the first word is the instruction. */
static bool is_symbol(const AssemblyLine *line, const char *at) {
  return at != line->operands ||
         (*line->word != '{' &&
          !is_among(line->word, " rep repe repz repne repnz lock notrack data16 rex64 "));
}

static void read_immediates(const AssemblyLine *line, Immediates *immediates) {
  char *end = NULL;
  gint64 value = *line->operands == '$' ? (gint64)g_ascii_strtoull(line->operands + 1, &end, 0) : 0;
  if (!end || *end != ',')
    return;
  bool is_long = value >= LONG_IMMEDIATE || value <= -LONG_IMMEDIATE;
  bool is_wide = g_str_has_suffix(line->word, "q");
  if (is_long)
    immediates_add_word(immediates, is_wide ? (guint64)value : (guint32)value, is_wide);
  if (line->meaning.sets == SETS_BY_INTEGERS && !strstr(end, "%rsp"))
    g_array_append_val(immediates->integers, value);
}

static void emit_flag(GString *out, uint32_t flag) {
  g_string_append_printf(out, "movb $1," FIRST_FLAG "+%u\n", CALL_FLAGS + flag);
}

static void emit_condition(GString *out, const AssemblyLine *line, uint32_t flag) {
  bool by_flags = *line->meaning.condition;
  g_string_append_printf(out, "%s%s 91f\n", by_flags ? "j" : "",
                         by_flags ? line->meaning.condition : "jrcxz");
  emit_flag(out, flag + 1);
  g_string_append(out, "jmp 92f\n91:");
  emit_flag(out, flag);
  g_string_append(out, "92:\n");
}

static void emit_tie(GString *out, const AssemblyLine *line, uint32_t flag) {
  const char *last = strrchr(line->operands, ' ');
  if (g_str_equal(line->word, "cmpq") && last && last[1] == '%')
    g_string_append_printf(out, "movq %s," FIRST_COMPARED "+%u\n", last,
                           (unsigned)(CALL_COMPARED + flag * sizeof(gint64)));
  g_string_append_printf(out, "%s %s\njne 91f\n%s", line->word, line->operands,
                         line->meaning.sets == SETS_BY_REALS ? "jp 91f\n" : "");
  emit_flag(out, flag);
  g_string_append(out, "91:\n");
}

static void emit_store(GString *out, const AssemblyLine *line, const char *operand,
                       unsigned address) {
  const char *name = strstr(operand, "mm");
  long number = strtol(name + 2, NULL, 10);
  g_string_append_printf(out, "%smovups %%%cmm%ld,%u\n", *line->word == 'v' ? "v" : "",
                         number >= FIRST_EVEX_REGISTER ? 'z' : name[-1], number, address);
}

static void emit_probe(GString *out, const AssemblyLine *line, uint32_t shape, uint32_t flag) {
  g_auto(GStrv) parts = operands_of(line->operands);
  bool is_result = (shape & PROBE_TEST_MASK) == PROBE_RESULT;
  char **inputs = is_result ? parts + g_strv_length(parts) - 1 : first_input(parts);
  if (*inputs[0] == '%' && !strchr(inputs[0], ':')) {
    emit_store(out, line, inputs[0], STATE_AT(left));
  } else {
    shape |= PROBE_IN_MEMORY | (strchr(inputs[0], '{') ? PROBE_BROADCAST : 0);
    g_string_append_printf(out, "movq %%rcx,%u\nleaq %.*s,%%rcx\nmovq %%rcx,%u\nmovq %u,%%rcx\n",
                           STATE_AT(saved), (int)strcspn(inputs[0], "{"), inputs[0],
                           STATE_AT(left_address), STATE_AT(saved));
  }
  if (!is_result)
    emit_store(out, line, inputs[1], STATE_AT(right));
  g_string_append_printf(
      out,
      "movl $" FIRST_FLAG
      "+%u,%u\nmovl $%u,%u\nmovq %%rsp,%u\nmovq %u,%%rsp\ncall *%u\nmovq %u,%%rsp\n",
      flag, STATE_AT(flag), shape, STATE_AT(shape), STATE_AT(saved_stack), STATE_AT(probe_stack),
      STATE_AT(probe), STATE_AT(saved_stack));
}

/* `jrcxz` on the counter's top byte tests its sign without touching the flags. */
static void emit_steps(GString *out, unsigned steps) {
  g_string_append_printf(out,
                         "movq %%rcx,%u\nmovq %u,%%rcx\nleaq -%u(%%rcx),%%rcx\nmovq %%rcx,%u\n"
                         "bswapq %%rcx\nmovzbl %%cl,%%ecx\njrcxz 91f\nud2\n91:movq %u,%%rcx\n",
                         STATE_AT(saved), STATE_AT(steps), steps, STATE_AT(steps), STATE_AT(saved));
}

static void emit_stop(GString *out, CallEnd end) {
  g_string_append_printf(out, "movl $%d,%u\nud2\n", end, STATE_AT(stop));
}

static void emit_import(GString *out, uint32_t index) {
  g_string_append_printf(out, "movl $" FIRST_IMPORT "+%u,%u\njmp *" FIRST_SLOT "+%u\n", index,
                         STATE_AT(import), (unsigned)(CALL_SLOTS + index * sizeof(gint64)));
}

const Isa isa_x86_64 = {"x86_64",        "#",        meaning_of,     is_symbol,
                        read_immediates, emit_flag,  emit_condition, emit_tie,
                        emit_probe,      emit_steps, emit_stop,      emit_import};
