// Which types have shadows, and which calls are real functions.
#pragma once

#include "abi/shadow.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

#include <cmath>
#include <optional>

namespace bmoa {

/// The format of a scalar or of a vector's lanes; none for other types.
BmoaType formatOf(const llvm::Type *T);
/// A scalar or vector whose shadow lives in registers.
inline bool isNumber(const llvm::Type *T) {
  return formatOf(T) != BMOA_TYPE_NONE;
}
inline bool isNumber(const llvm::Value *V) {
  return isNumber(V->getType());
}
/// Bits in the significand.
int precisionOf(const llvm::Type *T);
/// A floating-point type, or an aggregate with one inside.
bool holdsFloats(const llvm::Type *T);
/// Gives or takes a value that holds floats.
bool involvesFloats(const llvm::Instruction &I);

/// A scalar has one lane.
unsigned laneCount(const llvm::Type *T);
llvm::Value *laneOf(llvm::IRBuilderBase &B, llvm::Value *V, unsigned Lane);
/// The scalar or vector whose lanes `Make` gives.
llvm::Value *fromLanes(llvm::IRBuilderBase &B, llvm::Type *T,
                       llvm::function_ref<llvm::Value *(unsigned)> Make);

/// The name of a callee that this module does not define, or nothing.
llvm::StringRef externalName(const llvm::CallBase &Call);
/// Finds the callee among names of double functions: "sin" stands for sinf, sinl and llvm.sin too.
bool findMathName(const llvm::CallBase &Call, llvm::function_ref<bool(llvm::StringRef)> Matches);
/// The function of abi/libm.def that the call computes.
std::optional<BmoaMath> mathOf(const llvm::CallBase &Call);
llvm::StringRef nameOf(BmoaMath Function);
unsigned arityOf(BmoaMath Function);
/// LLVM's intrinsic for the function, if there is one that every target supports.
llvm::Intrinsic::ID intrinsicOf(BmoaMath Function);

/// Only turns its arguments into text.
bool onlyPrints(const llvm::CallBase &Call);

/// On a call whose result needs no shadow, since a model stands for it.
constexpr llvm::StringLiteral ModelledAttribute = "bmoa-modelled";
/// `bmoa.model.TYPE(native, model)` is its first argument with the shadow of its second.
constexpr llvm::StringLiteral ModelPrefix = "bmoa.model.";

/// Declares `Prefix` + a text that tells its type, as a function without side effects.
llvm::Function *declarePure(llvm::Module &M, const llvm::Twine &Prefix, llvm::FunctionType *Type);

} // namespace bmoa
