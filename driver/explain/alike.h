/* Legs that cancel: what a mechanism does to both sides alike is no cause of their difference. */
#pragma once

#include "explain/attribute.h"

/* Takes out of two outer legs the culprits that both have, with the same rewrites, and the pairs of
 * the mechanisms that then have no culprit left. Returns those mechanisms. If the legs
 * `must_differ` somewhere and nothing would be left, it leaves both as they are. */
BmoaMechanisms alike_drop(Attribution *one, Attribution *other, bool must_differ);
