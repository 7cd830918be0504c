#include "summary/Terms.h"

#include "summary/Backend.h"
#include "summary/LeafNames.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace bmoa {
namespace {

FastMathFlags relevantFlags(const Instruction &I) {
  // Which casts and negations carry flags depends on the version, and they make no difference.
  if (!isa<FPMathOperator>(I) || !isFloatingPointOperation(I) || isa<CastInst, UnaryOperator>(I))
    return {};
  FastMathFlags Flags = I.getFastMathFlags();
  Flags.setAllowContract(false);
  return Flags;
}

std::string flagsText(FastMathFlags Flags) {
  std::string Text;
  raw_string_ostream(Text) << Flags;
  return StringRef(Text).trim().str();
}

std::string calleeName(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  return !Callee                 ? "indirect"
         : Callee->isIntrinsic() ? Intrinsic::getBaseName(Callee->getIntrinsicID()).substr(5).str()
                                 : demangledName(Callee->getName());
}

/// For instructions that move lanes or bits.
std::string moveName(const Instruction &I) {
  auto Numbered = [](StringRef Name, auto Numbers) {
    auto Texts = map_range(Numbers, [](int Number) { return Number < 0 ? "_" : itostr(Number); });
    return (Name + "<" + join(Texts, " ") + ">").str();
  };
  if (const auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I))
    return Numbered("shuffle", Shuffle->getShuffleMask());
  if (const auto *Extract = dyn_cast<ExtractValueInst>(&I))
    return Numbered("field", Extract->getIndices());
  if (const auto *Insert = dyn_cast<InsertValueInst>(&I))
    return Numbered("with_field", Insert->getIndices());
  if (const auto *Update = dyn_cast<AtomicRMWInst>(&I))
    return "atomic_" + AtomicRMWInst::getOperationName(Update->getOperation()).str();
  if (isa<CastInst>(I))
    return std::string(I.getOpcodeName()) + "<" + typeName(*I.getType()) + ">";
  return isa<ExtractElementInst>(I)  ? "lane"
         : isa<InsertElementInst>(I) ? "with_lane"
                                     : I.getOpcodeName();
}

bool isNegation(const Term &T) {
  return T.Op.Kind == Operation::Negate;
}

class Collector {
public:
  Collector(Function &F, const Backend &Target, TargetLibraryInfo &Library)
      : F(F), Target(Target), Dominators(F), Loops(Dominators), Assumptions(F),
        Evolution(F, Library, Assumptions, Dominators, Loops), Integers(Evolution),
        Names(Integers, Dominators), CommonFlags(flagsOf(F)) {}

  Terms run() {
    unsigned Position = 0;
    for (const Argument &Parameter : F.args())
      if (holdsFloatingPoint(Parameter.getType()))
        Known[&Parameter] = &add(Term::Leaf, Parameter, "x" + utostr(Position++));
    for (const BasicBlock *Block : ReversePostOrderTraversal<const Function *>(&F)) {
      for (const Instruction &I : *Block)
        visit(I);
      Visited.insert(Block);
    }
    for (auto [Phi, Head] : LoopHeads)
      for (const Value *Incoming : Phi->incoming_values())
        if (Term *Input = termOf(*Incoming); Input != Head)
          Head->Inputs.push_back(Input);
    Names.finish();
    return std::move(Graph);
  }

private:
  Term &add(Term::Role Kind, const Value &V, std::string Label = "") {
    Term &New = Graph.emplace_back();
    New.Kind = Kind;
    New.Label = std::move(Label);
    New.Type = typeName(*V.getType());
    if (const auto *I = dyn_cast<Instruction>(&V))
      New.Where = siteOf(*I);
    return New;
  }

  Term *compute(const Instruction &I, Operation Op, ArrayRef<Term *> Inputs) {
    Term &New = add(Term::Computed, I);
    New.Op = std::move(Op);
    New.Inputs.assign(Inputs.begin(), Inputs.end());
    return &New;
  }

  Term &sink(const Instruction &I, std::string Label, Term *Input) {
    Term &New = add(Term::Sink, I, std::move(Label));
    New.Inputs = {Input};
    New.Type = Input->Type;
    return New;
  }

  Term *termOf(const Value &V) {
    if (Term *Found = Known.lookup(&V))
      return Found;
    if (isa<Constant>(V) && !V.getType()->isPointerTy())
      return &add(Term::Number, V, format(cast<Constant>(V), Digits::Exact).Text);
    return opaque(V);
  }

  Term *opaque(const Value &V) {
    Term &Leaf = add(Term::Leaf, V);
    if (V.getType()->isPointerTy())
      Names.namePlace(Leaf.Label, V);
    else if (isa<Instruction, Argument, Constant>(V))
      Names.nameInteger(Leaf.Label, V);
    else
      Leaf.Label = "_";
    return &Leaf;
  }

  SmallVector<Term *, 3> termsOf(ArrayRef<const Value *> Values) {
    return to_vector<3>(map_range(Values, [&](const Value *V) { return termOf(*V); }));
  }

  /// Masks and bit patterns belong to the graph. Other integer code does not.
  bool belongs(const Instruction &I) const {
    if (holdsFloatingPoint(I.getType()) || isa<FCmpInst>(I) ||
        (isFloatingPointOperation(I) && !I.getType()->isVoidTy()))
      return true;
    bool MovesBits = isa<CastInst, FreezeInst, ExtractElementInst, ShuffleVectorInst>(I) ||
                     ((I.isBitwiseLogicOp() || I.isShift()) && !I.getType()->isIntegerTy(1));
    return MovesBits && any_of(I.operands(), [&](const Use &U) { return Known.contains(U); });
  }

  void visit(const Instruction &I) {
    Integers.visit(I);
    if (!belongs(I))
      return visitExit(I);
    Term *Result = build(I);
    Known[&I] = Result;
    if (I.mayWriteToMemory() && I.use_empty() && !isMathCall(I))
      sink(I, "", Result);
  }

  void visitExit(const Instruction &I) {
    Operands Floating;
    for (const Value *Input : I.operands()) {
      if (holdsFloatingPoint(Input->getType()))
        Floating.push_back(Input);
      else if (Term *Bits = Known.lookup(Input))
        sink(I, "use ", positive(Bits));
    }
    if (Floating.empty())
      return;
    if (const auto *Store = dyn_cast<StoreInst>(&I)) {
      Term &Assignment = sink(I, " = ", termOf(*Floating[0]));
      Names.nameAccess(Assignment.Label, *Store->getPointerOperand(), I);
    } else if (isa<ReturnInst>(I)) {
      sink(I, "return ", termOf(*Floating[0]));
    } else {
      const auto *Call = dyn_cast<CallBase>(&I);
      if (!Call || calleeName(*Call) != "fake.use")
        sink(I, "",
             compute(I, {Operation::Call, Call ? calleeName(*Call) : moveName(I)},
                     termsOf(Floating)));
    }
  }

  /// Passes invert a test and swap its branches at will.
  Term *positive(Term *Test) {
    if (Test->Op.Kind != Operation::Compare || Test->Op.Detail < CmpInst::FCMP_UNO)
      return Test;
    Term &Inverse = Graph.emplace_back(*Test);
    Inverse.Op = comparison(CmpInst::getInversePredicate(CmpInst::Predicate(Test->Op.Detail)));
    return ordered(&Inverse);
  }

  static Term *ordered(Term *Test) {
    auto Swapped = CmpInst::getSwappedPredicate(CmpInst::Predicate(Test->Op.Detail));
    if (Swapped > Test->Op.Detail) {
      Test->Op = comparison(Swapped);
      std::swap(Test->Inputs[0], Test->Inputs[1]);
    }
    return Test;
  }

  Term *build(const Instruction &I) {
    if (const auto *Phi = dyn_cast<PHINode>(&I))
      return buildPhi(*Phi);
    if (const auto *Select = dyn_cast<SelectInst>(&I))
      return buildSelect(*Select);
    if (const auto *Load = dyn_cast<LoadInst>(&I)) {
      Term &Leaf = add(Term::Leaf, I);
      Names.nameAccess(Leaf.Label, *Load->getPointerOperand(), I);
      return &Leaf;
    }
    const auto *Call = dyn_cast<CallBase>(&I);
    if (isa<FreezeInst>(I) || (isa<ZExtInst, SExtInst>(I) && !I.getType()->isVectorTy()) ||
        (Call && Call->getIntrinsicID() == Intrinsic::arithmetic_fence))
      return termOf(*I.getOperand(0));
    if (const Value *Lane = isa<ShuffleVectorInst>(I) ? getSplatValue(&I) : nullptr)
      return compute(I, {Operation::Call, "splat"}, termOf(*Lane));
    Operands Inputs;
    if (std::optional<Operation> Op = operationOf(I, Inputs))
      return buildOperation(I, *Op, Inputs);
    if (Call)
      return buildCall(*Call);
    return compute(I, {Operation::Call, moveName(I)}, termsOf(Operands(I.operand_values())));
  }

  Term *buildOperation(const Instruction &I, const Operation &Op, const Operands &Inputs) {
    if (Op.Kind == Operation::Negate)
      return negated(I, termOf(*Inputs[0]));
    Term *New = compute(I, Op, termsOf(Inputs));
    if (std::string Flags = flagsOf(I);
        Flags != CommonFlags && !isa<CastInst, UnaryOperator>(I) && isa<FPMathOperator>(I))
      New->Flags = "{" + Flags + "}";
    if (const Instruction *Product = Target.fusibleProduct(I))
      (isNegation(*Known[Product]) ? Known[Product]->Inputs[0] : Known[Product])->Fusible = true;
    return Op.Kind == Operation::Compare ? ordered(New) : withSignsOutside(I, New);
  }

  Term *negated(const Instruction &I, Term *Input) {
    return isNegation(*Input) ? Input->Inputs[0] : compute(I, {Operation::Negate, "-"}, Input);
  }

  /// Passes move minus signs about freely, since that is exact.
  Term *withSignsOutside(const Instruction &I, Term *T) {
    auto TakeSign = [T](unsigned Position) {
      bool Has = isNegation(*T->Inputs[Position]);
      if (Has)
        T->Inputs[Position] = T->Inputs[Position]->Inputs[0];
      return Has;
    };
    if (T->Op.Kind == Operation::Multiply || T->Op.Kind == Operation::Divide)
      return TakeSign(0) != TakeSign(1) ? negated(I, T) : T;
    if (T->Op.isCall("fma") || T->Op.isCall("fmuladd"))
      T->NegatesProduct = TakeSign(0) != TakeSign(1);
    if (T->Op.Kind == Operation::Add && !isNegation(*T->Inputs[1]))
      std::swap(T->Inputs[0], T->Inputs[1]);
    if (T->Op.Kind == Operation::Add && !isNegation(*T->Inputs[0]) && TakeSign(1))
      T->Op = {Operation::Subtract, "-"};
    else if (T->Op.Kind == Operation::Subtract && TakeSign(1))
      T->Op = {Operation::Add, "+"};
    return T;
  }

  /// Integer arguments, constants included, only tell one call from another.
  Term *buildCall(const CallBase &Call) {
    SmallVector<Term *, 3> Inputs;
    for (const Value *Input : Call.args())
      if (holdsFloatingPoint(Input->getType()) || Known.contains(Input))
        Inputs.push_back(termOf(*Input));
      else if (!isa<IntrinsicInst>(Call) || !isa<ConstantInt>(Input))
        Inputs.push_back(opaque(*Input));
    return compute(Call, {Operation::Call, Names.nameCall(calleeName(Call), Call)}, Inputs);
  }

  Term *buildSelect(const SelectInst &Select) {
    SmallVector<Term *, 3> Arms = termsOf({Select.getTrueValue(), Select.getFalseValue()});
    if (!Known.contains(Select.getCondition()) && !Select.getCondition()->getType()->isVectorTy())
      return either(Select, Arms);
    Term *Test = termOf(*Select.getCondition()), *Positive = positive(Test);
    bool Swap = Positive != Test;
    return compute(Select, {Operation::Select, "?"}, {Positive, Arms[Swap], Arms[!Swap]});
  }

  Term *buildPhi(const PHINode &Phi) {
    bool HeadsLoop = any_of(Phi.blocks(), [&](const BasicBlock *From) {
      return !Visited.contains(From) && Dominators.isReachableFromEntry(From);
    });
    if (HeadsLoop)
      return LoopHeads[&Phi] = &add(Term::Carried, Phi);
    Operands Incoming;
    for (const Value *Input : Phi.incoming_values())
      if (none_of(Phi.incoming_values(),
                  [&](const Value *Last) { return startsLoopOf(Input, Last); }))
        Incoming.push_back(Input);
    return either(Phi, termsOf(Incoming.empty() ? Operands(Phi.operand_values()) : Incoming));
  }

  /// Whether a guard may skip a loop depends on integers, so the value that it lets by is ignored.
  bool startsLoopOf(const Value *First, const Value *Last) const {
    while (isa<PHINode>(Last) && cast<PHINode>(Last)->getNumIncomingValues() == 1)
      Last = cast<PHINode>(Last)->getIncomingValue(0);
    return First != Last && isa<Instruction>(Last) && any_of(Last->users(), [&](const User *U) {
             const auto *Head = dyn_cast<PHINode>(U);
             const Loop *L =
                 LoopHeads.contains(Head) ? Loops.getLoopFor(Head->getParent()) : nullptr;
             return L && L->contains(cast<Instruction>(Last)) &&
                    is_contained(Head->incoming_values(), First);
           });
  }

  Term *either(const Instruction &I, ArrayRef<Term *> Choices) {
    constexpr size_t MostFlattened = 16;
    Term &New = add(Term::Either, I);
    for (Term *Choice : Choices)
      if (Choice->Kind == Term::Either && Choice->Inputs.size() < MostFlattened)
        append_range(New.Inputs, Choice->Inputs);
      else
        New.Inputs.push_back(Choice);
    return all_equal(New.Inputs) ? New.Inputs[0] : &New;
  }

  Function &F;
  const Backend &Target;
  DominatorTree Dominators;
  LoopInfo Loops;
  AssumptionCache Assumptions;
  ScalarEvolution Evolution;
  Origins Integers;
  LeafNames Names;
  std::string CommonFlags;

  Terms Graph;
  DenseMap<const Value *, Term *> Known;
  MapVector<const PHINode *, Term *> LoopHeads;
  DenseSet<const BasicBlock *> Visited;
};

} // namespace

std::string flagsOf(const Instruction &I) {
  return flagsText(relevantFlags(I));
}

std::string flagsOf(const Function &F) {
  FastMathFlags All;
  for (const Instruction &I : instructions(F))
    All |= relevantFlags(I);
  return flagsText(All);
}

Terms collectTerms(Function &F, const Backend &Target, TargetLibraryInfo &Library) {
  return Collector(F, Target, Library).run();
}

} // namespace bmoa
