// Rewrites that the inliner and the unroller make while they copy code.
//
// What they simplify never stands in a function, so there is nothing to compare afterwards. The
// copying is rehearsed before the pass instead, with the simplifier that the passes use.
#pragma once

#include "trail/Rewrites.h"

namespace llvm {
class CallBase;
class Loop;
} // namespace llvm

namespace bmoa {

/// Whether the simplifier has a licence to change a value in the block.
bool maySimplify(const llvm::BasicBlock &Block);

/// What inlining the call would rewrite. `Style` only gives the graphs their words and reader.
void rehearseInlining(const llvm::CallBase &Call, const Graph &Style, RewriteSink Report);
/// What unrolling the loop in full would rewrite.
void rehearseUnrolling(const llvm::Loop &L, const Graph &Style, RewriteSink Report);

} // namespace bmoa
