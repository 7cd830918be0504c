/* Outputs that only restate a side's run command, such as "threads: 8", have no cause to find. */
#pragma once

#include "explain/explain.h"
#include "switches/contrast.h"

/* Makes `comparator` ignore them, and returns their ids. For a number, a third run must show that
 * the output follows it. They stay if nothing else differs, as a result may follow it too. */
GStrv restated_leave_out(const Contrast *contrast, Comparator *comparator,
                         const ExplainOptions *options, GError **error);
