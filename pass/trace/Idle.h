// Lets code run at about its own speed in a run that asks nothing of its sites.
//
// Most runs of a search look at a few sites. So each straight stretch of operations gets a copy
// without markers, and one flag, set when the program starts, chooses between the two.
#pragma once

#include "trace/Tracer.h"

namespace bmoa {

void bypassIdleStretches(llvm::BasicBlock &Block, Tracer &Writer);

} // namespace bmoa
