// Turns selects whose first value is costly and seldom chosen into branches.
#pragma once

#include "llvm/IR/Instructions.h"

namespace bmoa {

/// `Selects` are in program order, and have a constant second value. All that only serves one's
/// first value moves into its branch, also earlier selects, and calls of functions that start with
/// `Prefix`.
void branchAroundRareValues(llvm::ArrayRef<llvm::SelectInst *> Selects, llvm::StringRef Prefix);

} // namespace bmoa
