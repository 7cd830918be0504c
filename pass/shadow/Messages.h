// Shadows do not travel in MPI messages. What arrives has the bits of the strict run, and as an
// exact input it would make strict look right.
#pragma once

namespace llvm {
class CallBase;
} // namespace llvm

namespace bmoa {

/// Whether the call, in C or Fortran, delivers data that may hold floating-point values.
bool deliversMessage(const llvm::CallBase &Call);

} // namespace bmoa
