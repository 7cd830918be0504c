// Which instructions are floating-point operations.
#include "Provenance.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace bmoa {
namespace {

/// The name of a libm function in double, or of the intrinsic that stands for it.
bool isMathName(StringRef Name) {
  static const StringSet<> Names = {
#define BMOA_LIBM(name, ...) #name,
#define BMOA_LIBM_ALIAS(name, same) #name,
#define BMOA_LIBM_EXACT(name) #name,
#define BMOA_LIBM_OTHER(name) #name,
#include "abi/libm.def"
  };
  return Names.contains(Name);
}

const Function *calleeOf(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return Call ? Call->getCalledFunction() : nullptr;
}

/// Empty for any other instruction than a math call.
StringRef mathNameOf(const Instruction &I) {
  const Function *Callee = calleeOf(I);
  if (!Callee || Callee->hasLocalLinkage() || !touchesFloatingPoint(I))
    return {};
  StringRef Name = Callee->getName();
  if (Name.consume_front("llvm.")) {
    Name.consume_front("experimental.constrained.");
    Name = Name.split('.').first;
  } else if (!isMathName(Name) && (Name.ends_with("f") || Name.ends_with("l"))) {
    Name = Name.drop_back();
  }
  return isMathName(Name) ? Name : StringRef();
}

bool onlyMovesValues(StringRef Intrinsic) {
  return any_of(ArrayRef<StringRef>{"llvm.masked.", "llvm.arithmetic.fence", "llvm.vector.insert",
                                    "llvm.vector.extract", "llvm.vector.reverse",
                                    "llvm.vector.splice", "llvm.fake.use", "llvm.is.constant"},
                [&](StringRef Prefix) { return Intrinsic.starts_with(Prefix); });
}

} // namespace

bool holdsFloatingPoint(const Type *T) {
  return T->isFloatingPointTy() || any_of(T->subtypes(), holdsFloatingPoint);
}

bool touchesFloatingPoint(const Instruction &I) {
  return holdsFloatingPoint(I.getType()) ||
         any_of(I.operands(), [](const Use &U) { return holdsFloatingPoint(U->getType()); });
}

bool isMathCall(const Instruction &I) {
  return !mathNameOf(I).empty();
}

bool isInexactMathCall(const Instruction &I) {
  static const StringSet<> Exact = {
      "ceil",      "copysign", "fabs",    "fdim",   "floor",     "fma",     "fmax", "fmin",
      "fmod",      "frexp",    "ilogb",   "ldexp",  "llrint",    "llround", "logb", "lrint",
      "lround",    "maximum",  "minimum", "modf",   "remainder", "remquo",  "rint", "round",
      "roundeven", "scalb",    "scalbln", "scalbn", "sqrt",      "trunc",
#define BMOA_LIBM_ALIAS(name, same) #name,
#define BMOA_LIBM_EXACT(name) #name,
#include "abi/libm.def"
  };
  StringRef Name = mathNameOf(I);
  return !Name.empty() && !Exact.contains(Name);
}

bool isFloatingPointOperation(const Instruction &I) {
  if (!touchesFloatingPoint(I))
    return false;
  if (isa<BinaryOperator, UnaryOperator, FCmpInst, AtomicRMWInst>(I))
    return true;
  if (isa<CastInst>(I))
    return !isa<BitCastInst>(I);
  if (isa<IntrinsicInst>(I))
    return !onlyMovesValues(calleeOf(I)->getName());
  return isMathCall(I);
}

} // namespace bmoa
