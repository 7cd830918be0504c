#include "summary/SourceDigest.h"

#include "Provenance.h"
#include "summary/Origins.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/Transforms/Utils/Evaluator.h"

#include <map>

using namespace llvm;

namespace bmoa {
namespace {

/// The compiler's own intrinsics are written anew in each version, and mean the same.
bool isCompilersOwn(const Function &F) {
  std::string Name = displayName(F.getName());
  return isIntrinsicWrapper(F) && (Name.front() == '_' || Name.front() == 'v');
}

/// The vector that an intrinsic makes of constants. The headers' macros spell those differently in
/// each version.
Constant *constantMadeBy(const Instruction &I) {
  Function *Wrapper = calledWrapper(I);
  if (!Wrapper || !I.getType()->isVectorTy() || !isCompilersOwn(*Wrapper) ||
      !all_of(I.operands(), IsaPred<Constant>))
    return nullptr;
  const DataLayout &Layout = Wrapper->getParent()->getDataLayout();
  SmallVector<Constant *> Arguments;
  for (Value *Argument : cast<CallBase>(I).args())
    Arguments.push_back(cast<Constant>(Argument));
  Constant *Result = nullptr;
  bool Folds = Evaluator(Layout, nullptr).EvaluateFunction(Wrapper, Result, Arguments);
  return Folds && Result ? ConstantFoldConstant(Result, Layout) : nullptr;
}

/// modf(X, Whole), which newer front ends write as an intrinsic with two results and a store.
struct Split {
  const Value *X, *Whole;
};

const CallInst *splitIntrinsicOf(const Value &V) {
  const auto *Part = dyn_cast<ExtractValueInst>(&V);
  const auto *Call = dyn_cast<CallInst>(Part ? Part->getAggregateOperand() : &V);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return Callee && Callee->getName().starts_with("llvm.modf.") ? Call : nullptr;
}

/// For the call of the library, or the store.
std::optional<Split> splitAt(const Instruction &I) {
  const auto *Store = dyn_cast<StoreInst>(&I);
  const auto *Part = Store ? dyn_cast<ExtractValueInst>(Store->getValueOperand()) : nullptr;
  if (const CallInst *Call = Part && Part->getIndices()[0] ? splitIntrinsicOf(*Part) : nullptr)
    return Split{Call->getArgOperand(0), Store->getPointerOperand()};
  const auto *Call = dyn_cast<CallInst>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  if (Callee && Callee->isDeclaration() && Call->arg_size() == 2 &&
      (Callee->getName() == "modf" || Callee->getName() == "modff"))
    return Split{Call->getArgOperand(0), Call->getArgOperand(1)};
  return std::nullopt;
}

/// A function or variable on its own. Others stand in it as their place in `Uses`.
class Definition {
public:
  explicit Definition(const GlobalValue &Global) : Layout(Global.getParent()->getDataLayout()) {
    const auto *F = dyn_cast<Function>(&Global);
    const auto *Variable = dyn_cast<GlobalVariable>(&Global);
    if (Global.isDeclaration() || (F && isCompilersOwn(*F)))
      add(hashOf(Global.getName()));
    else if (F)
      addBody(*F);
    else if (!Variable || !isPath(*Variable))
      addValue(*Global.getOperand(0));
    if (F)
      noteFreedom(*F, MaxWrapperDepth);
  }

  SourceDigest Own;
  SetVector<const GlobalValue *> Uses;

private:
  void add(uint64_t Word) { Own.Digest = scramble(Own.Digest + scramble(Word + 1)); }

  void addBits(const APInt &Bits) {
    for (uint64_t Word : ArrayRef(Bits.getRawData(), Bits.getNumWords()))
      add(Word);
  }

  /// __FILE__ depends on where the project is checked out.
  static bool isPath(const GlobalVariable &Variable) {
    const auto *Text = dyn_cast<ConstantDataArray>(Variable.getInitializer());
    return Variable.hasPrivateLinkage() && Variable.getName().starts_with(".str") && Text &&
           Text->isCString() && Text->getAsCString().starts_with("/");
  }

  void noteFreedom(const Function &F, unsigned Depth) {
    for (const Instruction &I : instructions(F)) {
      FastMathFlags Flags = isa<FPMathOperator>(I) ? I.getFastMathFlags() : FastMathFlags();
      Own.MayContract |= Flags.allowContract();
      Flags.setAllowContract(false);
      Own.IsRelaxed |= Flags.any();
      if (const Function *Wrapper = Depth ? calledWrapper(I) : nullptr)
        noteFreedom(*Wrapper, Depth - 1);
    }
  }

  void addType(Type &T) {
    add(T.isFloatingPointTy() + 2 * T.isBFloatTy() + 4 * T.isVectorTy() + 8 * T.isPointerTy());
    add(T.isSized() ? Layout.getTypeSizeInBits(&T).getKnownMinValue() : 0);
    for (Type *Part : T.subtypes())
      addType(*Part);
  }

  void addConstant(const Constant &C) {
    APInt Offset(C.getType()->isPointerTy() ? Layout.getIndexTypeSizeInBits(C.getType()) : 1, 0);
    const Value *Base =
        C.getType()->isPointerTy() ? C.stripAndAccumulateConstantOffsets(Layout, Offset, true) : &C;
    addType(*C.getType());
    if (const auto *Global = dyn_cast<GlobalValue>(Base)) {
      Uses.insert(Global);
      add(find(Uses, Global) - Uses.begin());
      addBits(Offset);
    } else if (const auto *Integer = dyn_cast<ConstantInt>(&C)) {
      addBits(Integer->getValue());
    } else if (const auto *Real = dyn_cast<ConstantFP>(&C)) {
      addBits(Real->getValueAPF().bitcastToAPInt());
    } else if (const auto *Data = dyn_cast<ConstantDataSequential>(&C)) {
      add(hashOf(Data->getRawDataValues()));
    } else {
      const auto *Expression = dyn_cast<ConstantExpr>(&C);
      add(Expression ? hashOf(Expression->getOpcodeName()) : isa<UndefValue>(C));
      for (const Value *Part : C.operands())
        addValue(*Part);
    }
  }

  void addValue(const Value &V) {
    add(Positions.lookup(&V));
    if (const auto *C = dyn_cast<Constant>(&V))
      addConstant(*C);
    else if (const auto *Code = dyn_cast<InlineAsm>(&V))
      add(hashOf(Code->getAsmString()) + scramble(hashOf(Code->getConstraintString())));
    else if (const auto *Wrapped = dyn_cast<MetadataAsValue>(&V))
      if (const auto *Text = dyn_cast<MDString>(Wrapped->getMetadata()))
        add(hashOf(Text->getString()));
  }

  /// What an instruction holds besides its operands.
  void addDetails(const Instruction &I) {
    auto AddAll = [this](auto Numbers) {
      for (auto Number : Numbers)
        add(Number);
    };
    if (const auto *Compare = dyn_cast<CmpInst>(&I))
      add(Compare->getPredicate());
    else if (const auto *Atomic = dyn_cast<AtomicRMWInst>(&I))
      add(hashOf(AtomicRMWInst::getOperationName(Atomic->getOperation())));
    else if (const auto *Address = dyn_cast<GetElementPtrInst>(&I))
      addType(*Address->getSourceElementType());
    else if (const auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I))
      AddAll(Shuffle->getShuffleMask());
    else if (const auto *Extract = dyn_cast<ExtractValueInst>(&I))
      AddAll(Extract->indices());
    else if (const auto *Insert = dyn_cast<InsertValueInst>(&I))
      AddAll(Insert->indices());
    else if (const auto *Phi = dyn_cast<PHINode>(&I))
      AddAll(map_range(Phi->blocks(), [&](const Value *From) { return Positions.lookup(From); }));
    else if (const auto *Switch = dyn_cast<SwitchInst>(&I))
      for (auto Case : Switch->cases())
        addBits(Case.getCaseValue()->getValue());
  }

  /// A failed assertion names its line, which is no part of the result.
  static bool counts(const Instruction &I) {
    const auto *Call = dyn_cast<CallInst>(&I);
    const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    return !I.isDebugOrPseudoInst() && !I.isLifetimeStartOrEnd() && !splitIntrinsicOf(I) &&
           !(Callee && Callee->getName() == "__assert_fail");
  }

  void addBody(const Function &F) {
    addType(*F.getFunctionType());
    uint64_t Last = 0;
    for (const Argument &Parameter : F.args())
      Positions[&Parameter] = ++Last;
    for (const BasicBlock &Block : F) {
      Positions[&Block] = ++Last;
      for (const Instruction &I : Block)
        // The fraction takes the place of the store that follows it.
        if (counts(I) || isa<ExtractValueInst>(I))
          Positions[&I] = counts(I) ? ++Last : Last + 1;
    }
    for (const Instruction &I : make_filter_range(instructions(F), counts)) {
      if (std::optional<Split> Parts = splitAt(I)) {
        add(hashOf("modf"));
        addValue(*Parts->X);
        addValue(*Parts->Whole);
        continue;
      }
      add(hashOf(I.getOpcodeName()));
      addType(*I.getType());
      addDetails(I);
      if (const Constant *Made = constantMadeBy(I)) {
        addConstant(*Made);
        continue;
      }
      for (const Value *Operand : I.operands())
        if (!isa<SwitchInst>(I) || !isa<ConstantInt>(Operand) || Operand == I.getOperand(0))
          addValue(*Operand);
    }
  }

  const DataLayout &Layout;
  DenseMap<const Value *, uint64_t> Positions;
};

} // namespace

StringMap<SourceDigest> digestSources(const Module &M) {
  std::map<const GlobalValue *, Definition> Definitions;
  StringMap<SourceDigest> Digests;
  for (const Function &F : M) {
    if (F.isDeclaration() || isCompilersOwn(F))
      continue;
    SourceDigest &Whole = Digests[F.getName()];
    SetVector<const GlobalValue *> Reached;
    DenseMap<const GlobalValue *, uint64_t> Places{{&F, 0}};
    Reached.insert(&F);
    for (size_t Next = 0; Next < Reached.size(); ++Next) {
      const Definition &Part = Definitions.try_emplace(Reached[Next], *Reached[Next]).first->second;
      Whole.Digest = scramble(Whole.Digest + Part.Own.Digest);
      Whole.MayContract |= Part.Own.MayContract;
      Whole.IsRelaxed |= Part.Own.IsRelaxed;
      for (const GlobalValue *Used : Part.Uses) {
        Reached.insert(Used);
        Whole.Digest =
            scramble(Whole.Digest + Places.try_emplace(Used, Places.size()).first->second);
      }
    }
  }
  return Digests;
}

} // namespace bmoa
