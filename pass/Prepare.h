// What a function needs before it is instrumented or printed.
#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace bmoa {

/// An ifunc's resolver runs before the runtime is ready.
bool canInstrument(const llvm::Function &F);
/// Keeps the variables of unoptimized code out of memory, and turns its unions into casts.
void promoteLocals(llvm::Function &F);
/// Gives the result of each invoke a block of its own.
void splitInvokeEdges(llvm::Function &F);
/// Unlike numbers, names stay the same when other values come or go.
void nameValues(llvm::Function &F);

} // namespace bmoa
