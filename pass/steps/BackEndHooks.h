// A callback after each pass of the back end, whose pass manager has no instrumentation.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <functional>

namespace llvm {
class Function;
class MachineFunction;
class MachineModuleInfo;
} // namespace llvm

namespace bmoa {

struct BackEndPass {
  /// Empty if more than one pass has run since the last callback.
  llvm::StringRef Name, Argument;
};

using BackEndCallback =
    std::function<void(BackEndPass Pass, llvm::Function &F, llvm::MachineModuleInfo &Machine)>;

/// For the next back end that this process sets up.
void watchBackEnd(BackEndCallback AfterPass);

} // namespace bmoa
