#include "summary/Backend.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/CodeGen/TargetLowering.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace bmoa {
namespace {

constexpr StringLiteral VectorLibraryPrefixes[] = {"_ZGV", "__svml_", "armpl_", "amd_vr", "_simd_"};

bool isSquareRoot(const Value *V) {
  const auto *Call = dyn_cast<IntrinsicInst>(V);
  return Call && Call->getIntrinsicID() == Intrinsic::sqrt;
}

} // namespace

bool Backend::hasFMA(const Function &F) const {
  if (!Machine || !Machine->getTargetTriple().isX86())
    return Machine != nullptr;
  const TargetSubtargetInfo *Processor = Machine->getSubtargetImpl(F);
  return Processor->checkFeatures("+fma") || Processor->checkFeatures("+fma4");
}

bool Backend::fusesWithoutFlags() const {
  return Machine && Machine->Options.AllowFPOpFusion == FPOpFusion::Fast;
}

bool Backend::mayFuse(const Instruction &I) const {
  return I.hasAllowContract() || fusesWithoutFlags();
}

const Instruction *Backend::fusibleProduct(const Instruction &Sum) const {
  bool IsSum = Sum.getOpcode() == Instruction::FAdd || Sum.getOpcode() == Instruction::FSub;
  if (!IsSum || !mayFuse(Sum) || Sum.getType()->getScalarSizeInBits() > 64)
    return nullptr;
  for (const Value *Term : Sum.operands()) {
    const auto *Product = dyn_cast<Instruction>(Term);
    if (Product && Product->getOpcode() == Instruction::FNeg && Product->hasOneUse())
      Product = dyn_cast<Instruction>(Product->getOperand(0));
    // Selection sees one block at a time, and computes no product twice.
    if (Product && Product->getOpcode() == Instruction::FMul && Product->hasOneUse() &&
        Product->getParent() == Sum.getParent() && mayFuse(*Product))
      return hasFMA(*Sum.getFunction()) ? Product : nullptr;
  }
  return nullptr;
}

bool Backend::mayEstimate(const Instruction &I) const {
  bool Divides = I.getOpcode() == Instruction::FDiv && I.hasAllowReciprocal();
  if (!Divides && !(isSquareRoot(&I) && I.hasApproxFunc()))
    return false;
  StringRef Wanted = I.getFunction()->getFnAttribute("reciprocal-estimates").getValueAsString();
  if (!Wanted.empty() && Wanted != "default")
    return Wanted != "none";
  // Only x86 estimates by default, and only in float.
  if (!Machine || !Machine->getTargetTriple().isX86() || !I.getType()->getScalarType()->isFloatTy())
    return false;
  return I.getType()->isVectorTy() || !Divides || isSquareRoot(I.getOperand(1));
}

bool Backend::sharesReciprocal(const Instruction &I) const {
  auto DividesAlike = [&](const User *U) {
    const auto *Other = dyn_cast<BinaryOperator>(U);
    return Other && Other->getOpcode() == Instruction::FDiv && Other->hasAllowReciprocal() &&
           Other->getOperand(1) == I.getOperand(1) && Other->getParent() == I.getParent();
  };
  if (!Machine || !DividesAlike(&I) || isa<Constant>(I.getOperand(1)) ||
      I.getFunction()->hasMinSize() || I.getFunction()->hasOptNone())
    return false;
  unsigned Least =
      Machine->getSubtargetImpl(*I.getFunction())->getTargetLowering()->combineRepeatedFPDivisors();
  return Least && count_if(I.getOperand(1)->users(), DividesAlike) >= Least;
}

StringRef vectorRoutineOf(const Instruction &I, const TargetLibraryInfo &Library) {
  const auto *Call = dyn_cast<CallInst>(&I);
  const auto *Vector = dyn_cast<VectorType>(I.getType());
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  if (!Callee || !Vector || !Vector->isFPOrFPVectorTy())
    return "";
  if (!Callee->isIntrinsic()) {
    auto IsOfLibrary = [&](StringRef Prefix) { return Callee->getName().starts_with(Prefix); };
    return any_of(VectorLibraryPrefixes, IsOfLibrary) ? Callee->getName() : "";
  }
  std::string Scalar = Intrinsic::getBaseName(Callee->getIntrinsicID()).str() + ".f" +
                       std::to_string(Vector->getScalarSizeInBits());
  return Library.getVectorizedFunction(Scalar, Vector->getElementCount(), /*Masked=*/false);
}

} // namespace bmoa
