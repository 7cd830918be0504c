// The fast-math flags and the attributes that permit each mechanism.
#include "toggles/Toggles.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Transforms/Utils/Cloning.h"

#include <map>

using namespace llvm;

namespace bmoa {
namespace {

cl::list<std::string> Permitted("bmoa-permit", cl::value_desc("mechanism"),
                                cl::desc("Give back a permission that the front end ran without"));

constexpr BmoaMechanisms Finite = BMOA_ONLY(BMOA_FINITE_MATH);
/// What an assumption about values can do on any instruction; the rest needs arithmetic.
constexpr BmoaMechanisms Assumptions = Finite | BMOA_ONLY(BMOA_SIGNED_ZEROS);
constexpr BmoaMechanisms Approximations = BMOA_ONLY(BMOA_RECIPROCAL) | BMOA_ONLY(BMOA_APPROX_FUNC);

const struct {
  BmoaMechanism Mechanism;
  bool (FastMathFlags::*IsSet)() const;
  void (FastMathFlags::*Set)(bool);
} FlagTable[] = {
    {BMOA_CONTRACTION, &FastMathFlags::allowContract, &FastMathFlags::setAllowContract},
    {BMOA_REASSOCIATION, &FastMathFlags::allowReassoc, &FastMathFlags::setAllowReassoc},
    {BMOA_RECIPROCAL, &FastMathFlags::allowReciprocal, &FastMathFlags::setAllowReciprocal},
    {BMOA_SIGNED_ZEROS, &FastMathFlags::noSignedZeros, &FastMathFlags::setNoSignedZeros},
    {BMOA_FINITE_MATH, &FastMathFlags::noNaNs, &FastMathFlags::setNoNaNs},
    {BMOA_FINITE_MATH, &FastMathFlags::noInfs, &FastMathFlags::setNoInfs},
    {BMOA_APPROX_FUNC, &FastMathFlags::approxFunc, &FastMathFlags::setApproxFunc},
};

/// Each grants its mechanisms to a whole function, and the inliner keeps it only if both sides
/// have it. "reciprocal-estimates" is not among them: it acts only where flags permit, so it stays
/// for the neighbours.
const struct {
  StringLiteral Name;
  BmoaMechanisms Grants;
} AttributeTable[] = {
    {"no-nans-fp-math", Finite},
    {"no-infs-fp-math", Finite},
    {"no-signed-zeros-fp-math", BMOA_ONLY(BMOA_SIGNED_ZEROS)},
    {"approx-func-fp-math", BMOA_ONLY(BMOA_APPROX_FUNC)},
    {"less-precise-fpmad", BMOA_ONLY(BMOA_CONTRACTION)},
    {"unsafe-fp-math", BMOA_ONLY(BMOA_CONTRACTION) | BMOA_ONLY(BMOA_REASSOCIATION) |
                           BMOA_ONLY(BMOA_SIGNED_ZEROS) | Approximations},
};

/// What is part of an instruction's meaning, whatever the compiler's flags: `_mm512_reduce_add_ps`
/// adds as a tree, which the IR can only say by a flag.
BmoaMechanisms definedBy(const Instruction &I) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  switch (Call ? Call->getIntrinsicID() : Intrinsic::not_intrinsic) {
  case Intrinsic::vector_reduce_fadd:
  case Intrinsic::vector_reduce_fmul:
    return BMOA_ONLY(BMOA_REASSOCIATION);
  case Intrinsic::vector_reduce_fmax:
  case Intrinsic::vector_reduce_fmin:
    return isIntrinsicWrapper(*I.getFunction()) ? Finite : 0;
  default:
    return 0;
  }
}

BmoaMechanisms grantedByFlags(const Instruction &I) {
  BmoaMechanisms Granted = 0;
  if (isa<FPMathOperator>(I))
    for (const auto &Flag : FlagTable)
      if ((I.getFastMathFlags().*Flag.IsSet)())
        Granted |= BMOA_ONLY(Flag.Mechanism);
  return Granted & ~definedBy(I);
}

BmoaMechanisms grantedByAttributes(const Function &F) {
  BmoaMechanisms Granted = 0;
  for (const auto &Attribute : AttributeTable)
    if (F.getFnAttribute(Attribute.Name).getValueAsBool())
      Granted |= Attribute.Grants;
  return Granted;
}

bool promisesFinite(const AttributeList &Attributes) {
  return Attributes.hasAttrSomewhere(Attribute::NoFPClass);
}

/// Adds or drops `nofpclass(nan inf)` on the result and parameters of a function or a call.
template <typename FunctionOrCall> void setPromises(FunctionOrCall &Holder, Setting Wanted) {
  if (!((Wanted.Off | Wanted.On) & Finite))
    return;
  LLVMContext &Context = Holder.getContext();
  AttributeList Attributes = Holder.getAttributes();
  for (unsigned Index : Holder.getAttributes().indexes())
    Attributes = Attributes.removeAttributeAtIndex(Context, Index, Attribute::NoFPClass);
  // A function's subtypes are its result and its parameters, in the order of attribute indices.
  if (Wanted.On & Finite)
    for (auto [Index, Type] : enumerate(Holder.getFunctionType()->subtypes()))
      if (Type->isFPOrFPVectorTy())
        Attributes = Attributes.addAttributeAtIndex(
            Context, Index, Attribute::getWithNoFPClass(Context, fcNan | fcInf));
  Holder.setAttributes(Attributes);
}

/// The parameter that a value is, or was spilled from by the front end.
const Argument *parameterBehind(const Value *V) {
  const auto *Load = dyn_cast<LoadInst>(V);
  if (Load && isa<AllocaInst>(Load->getPointerOperand()))
    for (const User *U : Load->getPointerOperand()->users())
      if (const auto *Store = dyn_cast<StoreInst>(U); Store && isa<Argument>(Store->getOperand(0)))
        return cast<Argument>(Store->getOperand(0));
  return dyn_cast<Argument>(V);
}

/// The parameter that `isnan` or its kin tests, if the signature promises the answer.
const Argument *promisedParameter(const Instruction &I) {
  const auto *Test = dyn_cast<IntrinsicInst>(&I);
  if (!Test || Test->getIntrinsicID() != Intrinsic::is_fpclass)
    return nullptr;
  const Argument *Parameter = parameterBehind(Test->getArgOperand(0));
  return Parameter && Parameter->getNoFPClass() ? Parameter : nullptr;
}

bool isFusible(const Instruction &I) {
  return is_contained<unsigned>(
             {Instruction::FAdd, Instruction::FSub, Instruction::FMul, Instruction::FNeg},
             I.getOpcode()) ||
         isMultiplyAdd(I);
}

void setFlags(Instruction &I, Setting Wanted) {
  if (!isa<FPMathOperator>(I))
    return;
  FastMathFlags Flags = I.getFastMathFlags();
  for (const auto &Flag : FlagTable)
    if (contains((Wanted.Off & ~definedBy(I)) | Wanted.On, Flag.Mechanism))
      (Flags.*Flag.Set)(contains(Wanted.On, Flag.Mechanism));
  I.copyFastMathFlags(Flags);
}

class Rewriter {
public:
  explicit Rewriter(Policy &Rules) : Rules(Rules) {}

  /// An intrinsic wrapper takes the setting of its call, given as `Inherited`.
  void rewrite(Function &F, std::optional<Setting> Inherited = std::nullopt) {
    Setting Own = Inherited ? *Inherited : Rules.at(siteOf(F));
    Setting Whole{0, Own.On};
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      if (!touchesFloatingPoint(I) && !calledWrapper(I))
        continue;
      Setting Wanted = Inherited ? *Inherited : Rules.at(writtenAt(I));
      if (!Inherited && isMultiplyAdd(I) && productIsOff(cast<CallInst>(I), Rules))
        Wanted = {Wanted.Off | BMOA_ONLY(BMOA_CONTRACTION),
                  Wanted.On & ~BMOA_ONLY(BMOA_CONTRACTION)};
      if (isFloatingPointOperation(I))
        Whole.On &= Wanted.On;
      if (Wanted) {
        Whole.Off |= Wanted.Off & mechanismsAt(I);
        rewrite(I, Wanted);
      }
    }
    setPromises(F, Own);
    setAttributes(F, Whole);
  }

  /// Calls repeat the promises of a declaration, so the other callers lose nothing.
  void finishDeclarations(Module &M) const {
    if (DroppedPromise)
      for (Function &F : M)
        if (F.isDeclaration())
          setPromises(F, {Finite, 0});
  }

private:
  void rewrite(Instruction &I, Setting Wanted) {
    setFlags(I, Wanted);
    auto *Call = dyn_cast<CallBase>(&I);
    if (!Call)
      return;
    if (!isa<IntrinsicInst>(Call))
      setPromises(*Call, Wanted);
    if (Wanted.Off & Finite) {
      DroppedPromise = true;
      if (const Argument *Parameter = promisedParameter(I))
        I.getFunction()->removeParamAttr(Parameter->getArgNo(), Attribute::NoFPClass);
    }
    if (Function *Wrapper = calledWrapper(I))
      Call->setCalledFunction(wrapperFor(*Wrapper, Wanted));
    else if (isMultiplyAdd(I) && contains(Wanted.Off, BMOA_CONTRACTION))
      splitMultiplyAdd(cast<CallInst>(I));
  }

  Function *wrapperFor(Function &Original, Setting Wanted) {
    auto [Known, IsNew] = Clones.try_emplace({&Original, Wanted.Off, Wanted.On});
    if (IsNew) {
      ValueToValueMapTy Unused;
      Known->second = CloneFunction(&Original, Unused);
      rewrite(*Known->second, Wanted);
    }
    return Known->second;
  }

  static void setAttributes(Function &F, Setting Whole) {
    for (const auto &Attribute : AttributeTable) {
      if (Attribute.Grants & Whole.Off)
        F.removeFnAttr(Attribute.Name);
      else if (!(Attribute.Grants & ~Whole.On) && (Attribute.Grants & Assumptions))
        F.addFnAttr(Attribute.Name, "true");
    }
  }

  Policy &Rules;
  std::map<std::tuple<Function *, BmoaMechanisms, BmoaMechanisms>, Function *> Clones;
  bool DroppedPromise = false;
};

} // namespace

Site writtenAt(const Instruction &I) {
  Site Where = siteOf(I);
  return Where.Line || !inliningChain(I).empty() ? Where : siteOf(*I.getFunction());
}

BmoaMechanisms mechanismsAt(const Instruction &I) {
  BmoaMechanisms Relevant = grantedByFlags(I);
  const auto *Call = dyn_cast<CallBase>(&I);
  bool IsOperation = isFloatingPointOperation(I);
  if (IsOperation)
    Relevant |= grantedByAttributes(*I.getFunction()) | BMOA_ONLY(BMOA_VECTORIZATION);
  if (isInexactMathCall(I))
    Relevant |= BMOA_ONLY(BMOA_CONSTANT_FOLDING);
  if (isFusible(I))
    Relevant |= BMOA_ONLY(BMOA_CONTRACTION);
  if ((Call && promisesFinite(Call->getAttributes())) || promisedParameter(I))
    Relevant |= Finite;
  if (Call && !IsOperation)
    return Relevant & Assumptions;
  // Regrouping hands flags on to new divisions and calls, and some rewrites ask for all flags.
  if (!Call && I.getOpcode() != Instruction::FDiv && !contains(Relevant, BMOA_REASSOCIATION))
    Relevant &= ~Approximations;
  return Relevant;
}

BmoaMechanisms mechanismsAt(const Function &F) {
  return promisesFinite(F.getAttributes()) ? Finite : 0;
}

bool restorePermissions(Module &M) {
  Setting Wanted{0, 0};
  for (const MechanismInfo &Mechanism : AllMechanisms)
    if (is_contained(Permitted, Mechanism.Name))
      Wanted.On |= BMOA_ONLY(Mechanism.Id);
  if (!Wanted.On)
    return false;
  for (Function &F : M) {
    for (Instruction &I : instructions(F))
      setFlags(I, Wanted);
    for (const auto &Attribute : AttributeTable)
      if (!F.isDeclaration() && !(Attribute.Grants & ~Wanted.On))
        F.addFnAttr(Attribute.Name, "true");
  }
  return true;
}

void withdrawPermissions(Function &F) {
  const Setting None{BMOA_ALL_MECHANISMS, 0};
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    setFlags(I, None);
    if (isMultiplyAdd(I))
      splitMultiplyAdd(cast<CallInst>(I));
    else if (auto *Call = dyn_cast<CallBase>(&I))
      setPromises(*Call, None);
  }
  setPromises(F, None);
  for (const auto &Attribute : AttributeTable)
    F.removeFnAttr(Attribute.Name);
}

void setPermissions(Module &M, Policy &Rules) {
  SmallVector<Function *> Written, Wrappers;
  for (Function &F : M)
    if (!F.isDeclaration())
      (isIntrinsicWrapper(F) ? Wrappers : Written).push_back(&F);
  Rewriter Rewrite(Rules);
  for (Function *F : Written)
    Rewrite.rewrite(*F);
  // Last, so that every clone is made from an untouched wrapper.
  for (Function *F : Wrappers)
    if (F->hasAddressTaken())
      Rewrite.rewrite(*F);
  Rewrite.finishDeclarations(M);
}

} // namespace bmoa
