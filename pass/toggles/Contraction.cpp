// Contraction, beyond the `contract` flag: the front end's multiply-adds and the back end's fusing.
#include "toggles/Toggles.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace bmoa {
namespace {

constexpr StringLiteral FenceMark = "bmoa.fence";
/// Annotations, unlike locations, survive hoisting.
constexpr StringLiteral FlaglessMark = "bmoa.flagless";
/// How many negations, casts and lane moves the back end is assumed to see through.
constexpr unsigned MaxDistance = 6;

Intrinsic::ID intrinsicOf(const Value *V) {
  const auto *Call = dyn_cast<IntrinsicInst>(V);
  return Call ? Call->getIntrinsicID() : Intrinsic::not_intrinsic;
}

bool isAddOrSubtract(const Instruction &I) {
  return I.getOpcode() == Instruction::FAdd || I.getOpcode() == Instruction::FSub;
}

/// Whether the back end adds this operand to something.
bool isTerm(const Use &Operand) {
  const auto &I = *cast<Instruction>(Operand.getUser());
  Intrinsic::ID Id = intrinsicOf(&I);
  if (Id == Intrinsic::fma || Id == Intrinsic::fmuladd)
    return Operand.getOperandNo() == 2;
  return isAddOrSubtract(I) || Id == Intrinsic::vector_reduce_fadd ||
         (Id && cast<CallInst>(I).getCalledFunction()->getName().contains(".addsub."));
}

/// Whether the back end may compute this with a multiplication as the last step.
bool isProduct(const Instruction &I) {
  if (I.getOpcode() == Instruction::FDiv)
    return I.hasAllowReciprocal() || isa<Constant>(I.getOperand(1));
  Intrinsic::ID Id = intrinsicOf(&I);
  if (Id == Intrinsic::sqrt || Id == Intrinsic::pow)
    return I.hasApproxFunc();
  return I.getOpcode() == Instruction::FMul || Id == Intrinsic::powi ||
         Id == Intrinsic::vector_reduce_fmul;
}

bool passesValueOn(const Instruction &I) {
  const auto *Phi = dyn_cast<PHINode>(&I);
  return isa<UnaryOperator, FPExtInst, BitCastInst, FreezeInst, SelectInst, ExtractElementInst,
             InsertElementInst, ShuffleVectorInst>(I) ||
         (Phi && Phi->getNumIncomingValues() == 1);
}

/// (x + 1) * y, which is fused as x * y + y.
bool isOffsetByOne(const Value *V) {
  const auto *Sum = dyn_cast<Instruction>(V);
  return Sum && isAddOrSubtract(*Sum) && any_of(Sum->operands(), [](Value *Term) {
           return match(Term, m_CombineOr(m_SpecificFP(1.0), m_SpecificFP(-1.0)));
         });
}

bool isFlagless(const Instruction &I) {
  return isa<FPMathOperator>(I) && !I.hasAllowContract();
}

bool isMarkedFlagless(const Instruction &I) {
  const MDNode *Notes = I.getMetadata(LLVMContext::MD_annotation);
  return Notes && any_of(Notes->operands(),
                         [](const MDOperand &Note) { return Note.equalsStr(FlaglessMark); });
}

/// Marks an operation, or those of the wrapper that it calls, if they have no `contract` flag.
bool markFlagless(Instruction &I, unsigned Depth) {
  bool Marked = false;
  if (Function *Wrapper = calledWrapper(I); Wrapper && Depth < MaxWrapperDepth) {
    for (Instruction &Wrapped : instructions(*Wrapper))
      Marked |= markFlagless(Wrapped, Depth + 1);
  } else if (isFloatingPointOperation(I) && isFlagless(I) && !isa<CastInst, FCmpInst>(I)) {
    I.addAnnotationMetadata(FlaglessMark);
    Marked = true;
  }
  return Marked;
}

/// The front end writes a subtraction as a multiply-add with a negation at the same place.
Instruction *foldedNegation(CallInst &MultiplyAdd, unsigned Operand) {
  auto *Negation = dyn_cast<UnaryOperator>(MultiplyAdd.getArgOperand(Operand));
  return Negation && Negation->hasOneUse() && Negation->getDebugLoc() == MultiplyAdd.getDebugLoc()
             ? Negation
             : nullptr;
}

void fuse(Instruction &Sum, unsigned ProductOperand) {
  auto *Product = cast<Instruction>(Sum.getOperand(ProductOperand));
  Value *Operands[] = {Product->getOperand(0), Product->getOperand(1),
                       Sum.getOperand(1 - ProductOperand)};
  IRBuilder<> Builder(&Sum);
  Builder.setFastMathFlags(Sum.getFastMathFlags());
  if (Sum.getOpcode() == Instruction::FSub) {
    Value *&Subtracted = Operands[ProductOperand == 0 ? 2 : 0];
    Subtracted = Builder.CreateFNeg(Subtracted);
  }
  Sum.replaceAllUsesWith(Builder.CreateIntrinsic(Intrinsic::fmuladd, {Sum.getType()}, Operands));
  Sum.eraseFromParent();
  Product->eraseFromParent();
}

} // namespace

bool isMultiplyAdd(const Instruction &I) {
  Intrinsic::ID Id = intrinsicOf(&I);
  return Id == Intrinsic::fmuladd || Id == Intrinsic::experimental_constrained_fmuladd;
}

bool productIsOff(const CallInst &MultiplyAdd, Policy &Rules) {
  // The product's location is lost; it was where its factors are, if they agree.
  std::optional<Site> Where;
  for (const Value *Factor : {MultiplyAdd.getArgOperand(0), MultiplyAdd.getArgOperand(1)}) {
    if (const auto *Negation = dyn_cast<UnaryOperator>(Factor))
      Factor = Negation->getOperand(0);
    if (isa<Constant>(Factor))
      continue;
    const auto *Load = dyn_cast<LoadInst>(Factor);
    if (!Load || !Load->hasOneUse() || (Where && Where->Line != siteOf(*Load).Line))
      return false;
    Where = siteOf(*Load);
  }
  return Where && contains(Rules.byLineAt(*Where).Off, BMOA_CONTRACTION);
}

void splitMultiplyAdd(CallInst &MultiplyAdd) {
  IRBuilder<> Builder(&MultiplyAdd);
  Builder.setFastMathFlags(MultiplyAdd.getFastMathFlags());
  if (const auto *Constrained = dyn_cast<ConstrainedFPIntrinsic>(&MultiplyAdd)) {
    Builder.setIsFPConstrained(true);
    Builder.setDefaultConstrainedRounding(
        Constrained->getRoundingMode().value_or(RoundingMode::Dynamic));
    Builder.setDefaultConstrainedExcept(Constrained->getExceptionBehavior().value_or(fp::ebStrict));
  }
  // Subtracting and adding the negation differ in the sign of a NaN.
  Instruction *Addend = foldedNegation(MultiplyAdd, 2);
  Instruction *Factor = Addend ? nullptr : foldedNegation(MultiplyAdd, 0);
  Value *Product = Builder.CreateFMul(Factor ? Factor->getOperand(0) : MultiplyAdd.getArgOperand(0),
                                      MultiplyAdd.getArgOperand(1));
  Value *Other = MultiplyAdd.getArgOperand(2);
  Value *Sum = Addend   ? Builder.CreateFSub(Product, Addend->getOperand(0))
               : Factor ? Builder.CreateFSub(Other, Product)
                        : Builder.CreateFAdd(Product, Other);
  MultiplyAdd.replaceAllUsesWith(Sum);
  MultiplyAdd.eraseFromParent();
  if (Instruction *Negation = Addend ? Addend : Factor)
    Negation->eraseFromParent();
}

ContractionToggle::ContractionToggle(Module &M, Policy &Rules) : Rules(Rules) {
  SmallVector<Instruction *> Kept;
  for (Function &F : M) {
    if (isIntrinsicWrapper(F))
      continue;
    for (Instruction &I : instructions(F)) {
      if (!isFloatingPointOperation(I) && !calledWrapper(I))
        continue;
      if (contains(Rules.at(writtenAt(I)).Off, BMOA_CONTRACTION))
        AnyOff = true;
      else
        Kept.push_back(&I);
    }
  }
  if (AnyOff)
    for (Instruction *I : Kept)
      if (markFlagless(*I, 0))
        Flagless.insert(siteOf(*I).Symbol);
}

/// Passes hoist, merge and vectorize operations, which loses some of their locations. The missing
/// flag then tells that a switched-off operation went into this one, unless it never had the flag.
bool ContractionToggle::isOff(const Instruction &I) {
  Site Where = siteOf(I);
  if (!Where.Line && !Where.Column)
    return isFlagless(I) && !isMarkedFlagless(I);
  return contains(Rules.at(Where).Off, BMOA_CONTRACTION) ||
         (I.getType()->isVectorTy() && isFlagless(I) && !Flagless.contains(Where.Symbol));
}

bool ContractionToggle::mayFuse(const Value *Operand, bool SumIsOff, unsigned Depth) {
  const auto *I = dyn_cast<Instruction>(Operand);
  if (!I || !I->getType()->isFPOrFPVectorTy())
    return false;
  if (isProduct(*I))
    return SumIsOff || isOff(*I);
  if (Depth == MaxDistance || !passesValueOn(*I))
    return false;
  SumIsOff |= isa<UnaryOperator>(I) && isOff(*I);
  return any_of(I->operands(), [&](const Use &U) { return mayFuse(U, SumIsOff, Depth + 1); });
}

bool ContractionToggle::needsFence(const Use &Operand) {
  const auto &I = *cast<Instruction>(Operand.getUser());
  if (!Operand->getType()->isFPOrFPVectorTy() || Operand->getType()->isX86_FP80Ty())
    return false;
  if (I.getOpcode() == Instruction::FMul && isOffsetByOne(Operand))
    return isOff(I) || isOff(*cast<Instruction>(Operand));
  return isTerm(Operand) && mayFuse(Operand, isOff(I), 0);
}

void ContractionToggle::addFences(Module &M) {
  if (!AnyOff)
    return;
  SmallVector<Use *> Edges;
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      for (Use &Operand : I.operands())
        if (needsFence(Operand))
          Edges.push_back(&Operand);
  for (Use *Edge : Edges) {
    IRBuilder<> Builder(cast<Instruction>(Edge->getUser()));
    CallInst *Fence = Builder.CreateArithmeticFence(*Edge, (*Edge)->getType());
    Fence->setMetadata(FenceMark, MDNode::get(M.getContext(), {}));
    Edge->set(Fence);
  }
}

void ContractionToggle::removeFences(Module &M) {
  for (Function &F : M)
    if (F.getIntrinsicID() == Intrinsic::arithmetic_fence)
      for (User *U : make_early_inc_range(F.users()))
        if (auto *Fence = cast<CallInst>(U); Fence->hasMetadata(FenceMark)) {
          Fence->replaceAllUsesWith(Fence->getArgOperand(0));
          Fence->eraseFromParent();
        }
}

void ContractionToggle::fuseUnoptimized(Module &M) {
  auto IsOn = [&](const Instruction &I) { return contains(Rules.at(I).On, BMOA_CONTRACTION); };
  auto IsOnProduct = [&](const Use &Operand) {
    return match(Operand.get(), m_OneUse(m_FMul(m_Value(), m_Value()))) &&
           IsOn(*cast<Instruction>(Operand));
  };
  for (Function &F : M) {
    if (!F.hasOptNone())
      continue;
    SmallVector<Instruction *> Sums;
    for (Instruction &I : instructions(F))
      if (isAddOrSubtract(I) && IsOn(I))
        Sums.push_back(&I);
    for (Instruction *Sum : Sums)
      if (const Use *Product = find_if(Sum->operands(), IsOnProduct); Product != Sum->op_end())
        fuse(*Sum, Product->getOperandNo());
  }
}

} // namespace bmoa
