// Rewrites within scalar passes.
//
// A value handle says what stands in an operation's place after a pass. But passes also reuse
// instructions for other quantities (Reassociate does), so the two are compared as numbers.
#include "trail/Rewrites.h"

#include "trail/Probes.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/ConstantFold.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instruction.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace bmoa {
namespace {

/// What the changed part of an expression consists of.
struct Census {
  FastMathFlags Flags;
  unsigned Operations = 0, Divisions = 0, Reciprocals = 0, Fused = 0;
  std::vector<std::pair<std::string, Type *>> Calls;
  SmallVector<StringRef, 2> Authors;

  Census(const Node &Root, const Speller::Predicate &IsPart) {
    SmallVector<const Node *> Pending{&Root};
    DenseSet<const Node *> Seen;
    while (!Pending.empty()) {
      const Node &N = *Pending.pop_back_val();
      Flags |= N.Flags;
      if (N.Op && IsPart(N) && Seen.insert(&N).second) {
        count(N, *N.Op);
        append_range(Pending, N.Inputs);
      }
    }
    llvm::sort(Calls);
  }

private:
  void count(const Node &N, const Operation &Op) {
    if (N.Where.Line && !is_contained(Authors, N.Where.Symbol))
      Authors.push_back(N.Where.Symbol);
    Operations += Op.Kind != Operation::Negate && Op.Kind != Operation::Convert;
    if (Op.Kind == Operation::Divide)
      ++(N.Inputs[0]->Constant && N.Inputs[0]->Constant->isOneValue() ? Reciprocals : Divisions);
    else if (Op.isCall("fmuladd") || Op.isCall("fma"))
      ++Fused;
    else if (Op.Kind == Operation::Call && Op.Name != "fabs")
      Calls.emplace_back(Op.Name, N.Type);
  }
};

BmoaMechanisms onlyIf(bool Holds, BmoaMechanism Mechanism) {
  return Holds ? BMOA_ONLY(Mechanism) : 0;
}

/// The permissions that can explain a change of rounding.
BmoaMechanisms roundingMechanisms(const Census &Old, const Census &New) {
  BmoaMechanisms Regrouped = onlyIf(Old.Flags.allowReassoc(), BMOA_REASSOCIATION);
  if (Old.Calls != New.Calls)
    return onlyIf(Old.Flags.approxFunc(), BMOA_APPROX_FUNC) | Regrouped;
  if (Old.Fused != New.Fused)
    return BMOA_ONLY(BMOA_CONTRACTION);
  if (New.Divisions < Old.Divisions && Old.Flags.allowReciprocal())
    return BMOA_ONLY(BMOA_RECIPROCAL) | (Old.Operations > 1 ? Regrouped : 0);
  return Regrouped;
}

class Matcher {
public:
  Matcher(const Graph &Before, Graph &After) : Before(Before), After(After) {}

  void run(RewriteSink Report) {
    for (const Node &Old : Before.nodes()) {
      if (Old.Op && Old.Now && isa<ConstantData, ConstantVector>(Old.Now) && Before.isForPerson())
        judgeFolding(Old, *Old.Op, After[Old.Now]);
      const Node *New = Old.Now && !isa<UndefValue>(Old.Now) ? &After[Old.Now] : nullptr;
      if (New && (!Old.Op || hasSameShape(Old, *New) || judge(Old, *New))) {
        Successors[&Old] = New;
        Survivors.insert(New);
      }
    }
    for (const auto &[Old, Step] : Steps)
      if (Step.Mechanisms)
        Report(Step);
  }

private:
  bool hasSameShape(const Node &Old, const Node &New) const {
    if (!Old.Op || !(Old.Op == New.Op) || Old.Type != New.Type)
      return false;
    SmallVector<const Node *, 3> Expected;
    for (const Node *Input : Old.Inputs)
      Expected.push_back(Successors.lookup(Input));
    if (Expected != New.Inputs && Old.Op->commutes())
      std::swap(Expected[0], Expected[1]);
    return Expected == New.Inputs;
  }

  static bool isUntouched(const Node &Old, const Node &New) {
    auto IsSame = [](const Node *A, const Node *B) { return A->Original == B->Original; };
    return IsSame(&Old, &New) && std::equal(Old.Inputs.begin(), Old.Inputs.end(),
                                            New.Inputs.begin(), New.Inputs.end(), IsSame);
  }

  /// Notes a rewrite that changes values. Returns whether the two stand for one quantity.
  bool judge(const Node &Old, const Node &New) {
    auto IsGone = [&](const Node &N) { return !Successors.contains(&N); };
    auto IsFresh = [&](const Node &N) { return !Survivors.contains(&N); };
    Census OldPart(Old, IsGone);
    // Without a permission LLVM keeps values, and folding constants is no rewrite.
    if ((!OldPart.Flags.any() && !Before.assumesFinite()) ||
        all_of(Old.Inputs, [&](const Node *Input) { return isConstantNow(*Input); }))
      return true;

    SmallVector<const Samples *, 3> Inputs = oldInputs(Old);
    std::optional<Samples> Was = sampleOperation(Old, Inputs);
    if (!Was || New.Height == Node::MaxHeight)
      return true;
    Difference Found = compare(*Was, newSamples(New), Inputs, Old.Type->isIntOrIntVectorTy());
    if (Found.Unrelated)
      return isUntouched(Old, New);

    BmoaMechanisms Mechanisms =
        Found.Rounding
            ? roundingMechanisms(OldPart, Census(New, IsFresh))
            : onlyIf(Found.SignOfZero && OldPart.Flags.noSignedZeros(), BMOA_SIGNED_ZEROS) |
                  onlyIf(Found.NonFinite && Before.assumesFinite(), BMOA_FINITE_MATH);
    if (Mechanisms) {
      Mechanisms |= absorbInputs(Old);
      Glossary Terms(Before, &Successors);
      Speller First(Old, Terms, IsGone), Second(Old, Terms, IsFresh);
      std::string From = First.operation(Old).Text, To = Second.value(New).Text;
      // `...` must mean the same on both sides.
      if (Second.elided() && Second.elided() != Successors.lookup(First.elided()))
        To.clear();
      Steps[&Old] = {Old.Where, Mechanisms, From, To, "", OldPart.Authors};
    }
    return true;
  }

  /// Folding rounds a multiply-add once on every target, and makes poison of a NaN or an infinity.
  void judgeFolding(const Node &Old, const Operation &Op, const Node &New) {
    using namespace PatternMatch;
    SmallVector<Constant *, 3> Inputs;
    for (const Node *Input : Old.Inputs)
      if (isConstantNow(*Input))
        Inputs.push_back(const_cast<Constant *>(Successors.lookup(Input)->Constant));
    auto IsForbidden = [&](Constant *Input) {
      return (Old.Flags.noNaNs() && match(Input, m_NaN())) ||
             (Old.Flags.noInfs() && match(Input, m_Inf()));
    };
    Glossary Terms(Before);
    Speller Spell(Old, Terms);
    if (isa<UndefValue>(Old.Now)) {
      bool DividesByZero = Op.Kind == Operation::Divide && isConstantNow(*Old.Inputs[1]) &&
                           match(Inputs.back(), m_AnyZeroFP());
      bool IsFolded = Inputs.size() == Old.Inputs.size() && none_of(Inputs, IsaPred<UndefValue>);
      if (any_of(Inputs, IsForbidden) || (Before.assumesFinite() && (DividesByZero || IsFolded)))
        Steps[&Old] = {Old.Where, BMOA_ONLY(BMOA_FINITE_MATH), Spell.operation(Old).Text, "poison"};
    } else if (Op.isCall("fmuladd") && Inputs.size() == 3) {
      Constant *Product = ConstantFoldBinaryInstruction(Instruction::FMul, Inputs[0], Inputs[1]);
      Constant *Unfused =
          Product ? ConstantFoldBinaryInstruction(Instruction::FAdd, Product, Inputs[2]) : nullptr;
      if (Unfused && Unfused != New.Constant && !match(Unfused, m_NaN()))
        Steps[&Old] = {Old.Where, BMOA_ONLY(BMOA_CONTRACTION), Spell.unfused(Old).Text,
                       format(*New.Constant, Digits::Exact).Text};
    }
  }

  /// A step shows the inputs that have no name as they were, and so it includes their steps.
  BmoaMechanisms absorbInputs(const Node &Old) {
    BmoaMechanisms Mechanisms = 0;
    for (const Node *Input : Old.Inputs) {
      auto Step = Steps.find(Input);
      if (Step != Steps.end() && Input->Variables.empty() && Input->Name.empty() &&
          Input->Where.Symbol == Old.Where.Symbol && Input->Where.Line == Old.Where.Line)
        Mechanisms |= std::exchange(Step->second.Mechanisms, 0);
    }
    return Mechanisms;
  }

  bool isConstantNow(const Node &Old) const {
    const Node *New = Successors.lookup(&Old);
    return New && New->Constant;
  }

  SmallVector<const Samples *, 3> oldInputs(const Node &Old) {
    SmallVector<const Samples *, 3> Inputs;
    for (const Node *Input : Old.Inputs) {
      const Node *New = Successors.lookup(Input);
      Inputs.push_back(New ? &newSamples(*New) : &sample(*Input, /*IsOld=*/true));
    }
    return Inputs;
  }

  const Samples &newSamples(const Node &New) { return sample(New, /*IsOld=*/false); }

  const Samples &sample(const Node &N, bool IsOld) {
    if (auto Found = Sampled.find(&N); Found != Sampled.end())
      return *Found->second;
    std::optional<Samples> Result;
    if (!N.isOpaque()) {
      SmallVector<const Samples *, 3> Inputs;
      if (IsOld)
        Inputs = oldInputs(N);
      else
        for (const Node *Input : N.Inputs)
          Inputs.push_back(&newSamples(*Input));
      Result = sampleOperation(N, Inputs);
    }
    auto Made = std::make_unique<Samples>(Result ? *Result : sampleLeaf(N, 2 * N.Index + IsOld));
    return *(Sampled[&N] = std::move(Made));
  }

  const Graph &Before;
  Graph &After;
  /// For each old node, the new one that holds the same quantity, if any does.
  DenseMap<const Node *, const Node *> Successors;
  DenseSet<const Node *> Survivors;
  MapVector<const Node *, Rewrite> Steps;
  DenseMap<const Node *, std::unique_ptr<Samples>> Sampled;
};

} // namespace

void findRewrites(const Graph &Before, Graph &After, RewriteSink Report) {
  Matcher(Before, After).run(Report);
}

} // namespace bmoa
