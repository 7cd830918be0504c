// LLVM's types as the runtime names them.
#pragma once

#include "abi/abi.h"

#include "llvm/IR/Type.h"

namespace bmoa {

/// BMOA_TYPE_NONE for any type but a single floating-point number.
inline BmoaType floatingType(const llvm::Type *T) {
  return T->isHalfTy()       ? BMOA_TYPE_HALF
         : T->isFloatTy()    ? BMOA_TYPE_FLOAT
         : T->isDoubleTy()   ? BMOA_TYPE_DOUBLE
         : T->isX86_FP80Ty() ? BMOA_TYPE_X87
         : T->isFP128Ty()    ? BMOA_TYPE_QUAD
                             : BMOA_TYPE_NONE;
}

} // namespace bmoa
