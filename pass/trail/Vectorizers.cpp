// Rewrites by the vectorizers. Working on several elements at once changes no value; splitting a
// sum across lanes does, and so does calling a vector library.
#include "trail/Rewrites.h"

#include "summary/Backend.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

#include <map>

using namespace llvm;

namespace bmoa {
namespace {

constexpr BmoaMechanisms Split = BMOA_ONLY(BMOA_VECTORIZATION) | BMOA_ONLY(BMOA_REASSOCIATION);

unsigned lanesOf(const Type &T) {
  const auto *Vector = dyn_cast<VectorType>(&T);
  return Vector ? Vector->getElementCount().getKnownMinValue() : 1;
}

bool accumulates(const Node &N) {
  return N.Op && N.Flags.allowReassoc() &&
         (N.Op->Kind <= Operation::Multiply || N.Op->isCall("fmuladd"));
}

std::string partials(unsigned Count, bool OfProduct) {
  return utostr(Count) + (OfProduct ? " partial products" : " partial sums");
}

Rewrite vectorCall(const Node &Call, const Graph &In, StringRef Routine) {
  Node Renamed = Call;
  Renamed.Op = Operation{Operation::Call, Routine.str()};
  return {Call.Where, BMOA_ONLY(BMOA_VECTORIZATION) | BMOA_ONLY(BMOA_VECTOR_LIBRARY),
          textOf(Call, In), textOf(Renamed, In)};
}

class VectorMatcher {
public:
  VectorMatcher(const Graph &Before, Graph &After, RewriteSink Report)
      : After(After), Report(Report) {
    for (const Node &Old : Before.nodes()) {
      if (Old.Now == Old.Original)
        Existing.insert(Old.Original);
      if (Old.Op)
        ByPlace[placeOf(Old)].push_back(&Old);
      if (Old.Op && Old.Now != Old.Original)
        Replaced.push_back(&Old);
    }
  }

  /// Each accumulator of a vectorized loop is a new phi, which a new operation feeds.
  void findSplitLoops(const Function &F) {
    MapVector<const Node *, unsigned> Lanes;
    for (const BasicBlock &Block : F) {
      DenseMap<const Node *, unsigned> InBlock;
      for (const PHINode &Phi : Block.phis()) {
        const Node *Step = newStepOf(Phi);
        // A narrower loop may follow for the last elements.
        if (const Node *Old = Step ? originOf(*Step) : nullptr)
          Lanes[Old] = std::max(Lanes[Old], InBlock[Old] += lanesOf(*Phi.getType()));
      }
    }
    for (auto [Old, Count] : Lanes)
      if (Count > 1)
        Report({Old->Where, Split, textOf(*Old, After),
                partials(Count, Old->Op && Old->Op->Kind == Operation::Multiply)});
  }

  /// A chain of operations that became a reduction over the lanes of one vector.
  void findSplitChains() {
    auto IsGone = [](const Node &N) { return !N.Now; };
    for (const Node *Old : Replaced)
      if (const Node *Reduction = Old->Now ? newReductionIn(After[Old->Now], 0) : nullptr)
        Report({Old->Where, Split, textOf(*Old, After, IsGone),
                partials(lanesOf(*Reduction->Inputs.back()->Type),
                         Reduction->Op && Reduction->Op->isCall("reduce.fmul"))});
  }

  void findLibraryCalls(const Function &F) {
    for (const Instruction &I : instructions(F)) {
      const auto *Call = dyn_cast<CallInst>(&I);
      if (!Call || isa<IntrinsicInst>(Call) || !Call->getType()->isVectorTy() ||
          !Call->getCalledFunction())
        continue;
      StringRef Routine = Call->getCalledFunction()->getName();
      for (const Node *Old : ByPlace[placeOf(After[Call])]) {
        if (!Old->Op || Old->Op->Kind != Operation::Call || !Routine.contains(Old->Op->Name))
          continue;
        Report(vectorCall(*Old, After, Routine));
      }
    }
  }

private:
  using Place = std::tuple<StringRef, unsigned, unsigned>;
  static Place placeOf(const Node &N) { return {N.Where.Symbol, N.Where.Line, N.Where.Column}; }

  /// The new operation through which a phi depends on itself.
  const Node *newStepOf(const PHINode &Phi) {
    if (!Phi.getType()->isFPOrFPVectorTy() || Existing.contains(&Phi))
      return nullptr;
    for (const Value *Incoming : Phi.incoming_values()) {
      DenseSet<const Node *> Seen;
      if (const Node *Step = stepFrom(After[Incoming], Phi, Seen))
        return Step;
    }
    return nullptr;
  }

  const Node *stepFrom(const Node &N, const PHINode &Phi, DenseSet<const Node *> &Seen) {
    if (N.isOpaque() || Existing.contains(N.Original) || !Seen.insert(&N).second)
      return nullptr;
    for (const Node *Input : N.Inputs) {
      if (Input->Original == &Phi && accumulates(N))
        return &N;
      if (const Node *Step = stepFrom(*Input, Phi, Seen))
        return Step;
    }
    return nullptr;
  }

  /// The scalar operation that a vector one was made from. Without lines there may be several
  /// candidates, of which only one that takes a running value can be meant.
  const Node *originOf(const Node &Step) {
    const Node *Best = nullptr;
    for (const Node *Old : ByPlace[placeOf(Step)])
      if (Old->Op == Step.Op && (!Best || (!takesPhi(*Best) && takesPhi(*Old))))
        Best = Old;
    return Best;
  }

  static bool takesPhi(const Node &N) {
    return any_of(N.Inputs, [](const Node *Input) { return isa_and_nonnull<PHINode>(Input->Now); });
  }

  const Node *newReductionIn(const Node &N, unsigned Depth) const {
    if (!N.Op || Existing.contains(N.Original) || Depth > 4)
      return nullptr;
    if (N.Op->isCall("reduce.fadd") || N.Op->isCall("reduce.fmul"))
      return N.Flags.allowReassoc() ? &N : nullptr;
    for (const Node *Input : N.Inputs)
      if (const Node *Found = newReductionIn(*Input, Depth + 1))
        return Found;
    return nullptr;
  }

  Graph &After;
  RewriteSink Report;
  DenseSet<const Value *> Existing;
  std::map<Place, SmallVector<const Node *, 1>> ByPlace;
  std::vector<const Node *> Replaced;
};

} // namespace

void findVectorRewrites(const Graph &Before, Graph &After, const Function &F, RewriteSink Report) {
  VectorMatcher Matcher(Before, After, Report);
  Matcher.findSplitLoops(F);
  Matcher.findSplitChains();
  Matcher.findLibraryCalls(F);
}

void findVectorRoutines(const Graph &Final, const TargetLibraryInfo &Library, RewriteSink Report) {
  for (const Node &N : Final.nodes())
    if (N.Op)
      if (StringRef Name = vectorRoutineOf(cast<Instruction>(*N.Original), Library); !Name.empty())
        Report(vectorCall(N, Final, Name));
}

// A remark has a line but no scope, so an instruction of its block has to name the function.
std::optional<Site> siteOfSuccess(const DiagnosticInfoOptimizationBase &Remark) {
  const auto *Success = dyn_cast<OptimizationRemark>(&Remark);
  const auto *Block = Success ? dyn_cast_or_null<BasicBlock>(Success->getCodeRegion()) : nullptr;
  if (!Block)
    return std::nullopt;
  bool AboutLoop = StringRef(Remark.getPassName()) == "loop-vectorize";
  unsigned Line = Remark.isLocationAvailable() ? Remark.getLocation().getLine() : 0;
  std::optional<Site> Found;
  bool Computes = false;
  for (const Instruction &I : *Block) {
    Site Where = siteOf(I);
    bool IsOperation = isFloatingPointOperation(I);
    Computes |= IsOperation && (AboutLoop || Where.Line == Line);
    if (Where.Line == Line || (IsOperation && !Found))
      Found = Where;
  }
  return Computes ? Found : std::nullopt;
}

} // namespace bmoa
