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
void flags_add_off(const Compiler *compiler, BmoaMechanisms mechanisms, GStrvBuilder *flags);

/* Switches off just the front-end and back-end mechanisms in `mechanisms`, and keeps the macros
 * that the unit's own flags define. */
bool flags_add_off_alone(Store *store, const Unit *unit, BmoaMechanisms mechanisms,
                         GStrvBuilder *flags, GError **error);

/* The front-end and back-end mechanisms that the unit's flags switch on. */
bool flags_enabled(Store *store, const Unit *unit, BmoaMechanisms *enabled, GError **error);

/* Whether the back end fuses in this unit whatever a pragma says. */
bool flags_overrule_pragmas(Store *store, const Unit *unit);

/* Whether the link puts the start-up code for flush-to-zero into the product. */
bool flags_link_flushes(Store *store, const Product *product, const LinkEdit *edit, bool *flushes,
                        GError **error);
