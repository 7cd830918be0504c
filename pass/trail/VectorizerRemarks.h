// Listens to the vectorizers' remarks, whether or not the user asked to see them.
#pragma once

#include "Provenance.h"

#include <functional>

namespace llvm {
class LLVMContext;
} // namespace llvm

namespace bmoa {

using RemarkListener =
    std::function<void(const Site &Where, llvm::StringRef Pass, llvm::StringRef Message)>;

/// Calls `Listener` for each success of a vectorizer on floating-point code, from now on.
void listenToVectorizers(llvm::LLVMContext &Context, RemarkListener Listener);

} // namespace bmoa
