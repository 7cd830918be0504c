/* The compiler flags behind mechanisms. */
#pragma once

#include "support/mechanisms.h"
#include "variants/link.h"

/* Fails, with the reason, for a compiler that cannot load the plugin. */
bool compiler_takes_plugin(const Compiler *compiler, GError **error);

/* Hands the plugin `-bmoa-NAME=VALUE`, in a form that assembling and linking ignore. */
void flags_add_plugin_option(const Compiler *compiler, const char *name, const char *value,
                             GStrvBuilder *flags);

/* What applies the policy `text`, kept at `path`, in a user's own build. */
bool flags_add_policy(const Compiler *compiler, const char *path, const char *text,
                      GStrvBuilder *flags, GError **error);

/* After any flags, these switch every mechanism of a compile off. */
void flags_add_strict(const Compiler *compiler, GStrvBuilder *flags);

/* The compiler's own flags against `mechanisms`. They may switch others off too. */
void flags_add_off(Store *store, const Unit *unit, BmoaMechanisms mechanisms, GStrvBuilder *flags);

/* The same, and gives back those of `enabled` that the flags take with them, where it can. */
void flags_add_off_only(Store *store, const Unit *unit, BmoaMechanisms mechanisms,
                        BmoaMechanisms enabled, GStrvBuilder *flags);

/* Whether it has complex-range just when it has all of fast math. */
bool compiler_ties_complex_range(const Compiler *compiler);

/* As flags_add_off for a link, against those of `mechanisms` that can act there. */
void flags_add_link_off(const Compiler *linker, BmoaMechanisms mechanisms, GStrvBuilder *flags);

/* Clang warns when a flag overrides one of the unit's, and -Werror makes that fatal. Call this last
 * on any `flags` that are meant for the user's build: it asks the compiler, and appends the -Wno-
 * flags that they need, if any. `store` may be NULL. */
void flags_add_silencers(Store *store, const Unit *unit, GStrvBuilder *flags);

/* Switches off just the front-end and back-end mechanisms in `mechanisms`, and keeps the macros
 * that the unit's own flags define. */
bool flags_add_off_alone(Store *store, const Unit *unit, BmoaMechanisms mechanisms,
                         GStrvBuilder *flags, GError **error);

/* What -### prints for the unit's flags. The store owns it. */
const char *compile_job_of(Store *store, const Unit *unit, GError **error);

/* The mechanisms that the unit's flags switch on or leave on. */
bool flags_in_effect(Store *store, const Unit *unit, BmoaMechanisms *enabled, GError **error);
/* The same but for contraction and vectorization. */
bool flags_enabled(Store *store, const Unit *unit, BmoaMechanisms *enabled, GError **error);

/* Whether the back end fuses in this unit whatever a pragma says. */
bool flags_overrule_pragmas(Store *store, const Unit *unit);

/* The mechanisms that the build's links switch on: flush-to-zero, and under LTO the back end's.
 * A strict build needs them as its LinkEdit's `off`. */
bool flags_enabled_in_links(Store *store, const Build *build, const LinkEdit *edit,
                            BmoaMechanisms *enabled, GError **error);
