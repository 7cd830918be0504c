// The user's line on whose behalf an operation runs. For code of a library's header, such as
// Eigen's, that is the line which called it.
#pragma once

#include "shadow/Runtime.h"

namespace bmoa {

class UserLines {
public:
  UserLines(llvm::Function &F, llvm::IRBuilderBase &B, Runtime &Tables);

  /// A BmoaSite, whose operation is the library function that `I` is in, if that is known.
  llvm::Value *siteOf(const llvm::Instruction &I);
  /// Tells a library function that was not inlined who calls it.
  void noteCall(llvm::CallBase &Call);

private:
  llvm::Function &F;
  llvm::IRBuilderBase &B;
  Runtime &Tables;
  /// In a library function, the user's site or a null pointer.
  llvm::Value *Caller = nullptr;
};

} // namespace bmoa
