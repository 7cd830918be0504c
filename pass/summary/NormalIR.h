// Copies of IR, made to be read.
#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringMap.h"

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace bmoa {

/// The text of each defined function, without value names, metadata, attributes and linkage.
llvm::StringMap<std::string> normalizedIR(const llvm::Module &M);

/// Lends a copy of an unoptimized function in which variables are values instead of memory.
void withVariablesPromoted(llvm::Function &F, llvm::function_ref<void(llvm::Function &)> Read);

} // namespace bmoa
