// Lets a loop run at about its own speed for as long as none of its executions is due.
//
// An innermost loop gets two copies without markers, which the vectorizer can take: one only
// counts, and one also digests, both in registers. The header works out how many iterations the
// tallies leave room for, and runs that batch in a copy. The loop itself runs the iterations that
// are due, and takes over from a copy at each block that needs the runtime or calls a function.
#pragma once

#include "trace/Tracer.h"

namespace bmoa {

/// Returns the blocks that have got copies.
llvm::SmallPtrSet<llvm::BasicBlock *, 16> batchLoops(llvm::Function &F, Tracer &Writer);

} // namespace bmoa
