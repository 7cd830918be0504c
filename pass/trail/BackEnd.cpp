// Rewrites by the back end: predicted from the final IR, or read from its machine code.
#include "summary/Backend.h"
#include "trail/MachineCode.h"
#include "trail/Rewrites.h"

#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace bmoa {
namespace {

const Operation Fused{Operation::Call, "fma"}, Negation{Operation::Negate, "-"};

bool is(const Node &N, Operation::Form Kind) {
  return N.Op && N.Op->Kind == Kind;
}

bool isSum(const Node &N) {
  return is(N, Operation::Add) || is(N, Operation::Subtract);
}

bool calls(const Node &N, StringRef Function) {
  return N.Op && N.Op->isCall(Function);
}

const Node *withoutSign(const Node *N) {
  return N->isNegation() ? N->Inputs[0] : N;
}

Rewrite fusion(const Node &Sum, const Node &Product, const Graph &In) {
  auto IsPart = [&](const Node &N) { return withoutSign(&N) == &Product; };
  Glossary Terms(In);
  std::string Before = Speller(Sum, Terms, IsPart).operation(Sum).Text;
  Speller Spell(Sum, Terms);
  unsigned Side = IsPart(*Sum.Inputs[0]) ? 0 : 1;
  Formula Inputs[] = {Spell.input(Product, 0), Spell.input(Product, 1),
                      Spell.value(*Sum.Inputs[1 - Side])};
  bool Subtracts = is(Sum, Operation::Subtract);
  if ((Subtracts && Side == 1) != (Sum.Inputs[Side] != &Product))
    Inputs[0] = format(Negation, Inputs[0]);
  if (Subtracts && Side == 0)
    Inputs[2] = format(Negation, Inputs[2]);
  return {Sum.Where,
          BMOA_ONLY(BMOA_CONTRACTION),
          Before,
          format(Fused, Inputs).Text,
          "fma",
          {(Product.Where.Line ? Product : Sum).Where.Symbol},
          exactnessOfProduct(Product)};
}

Rewrite estimate(const Node &N, const Graph &In) {
  bool Divides = N.Inputs.size() == 2;
  const Node *Input = N.Inputs.back();
  bool ByRoot = Divides && calls(*Input, "sqrt");
  auto IsRoot = [&](const Node &Part) { return ByRoot && &Part == N.Inputs.back(); };
  if (ByRoot)
    Input = Input->Inputs[0];
  Glossary Terms(In);
  std::string Before =
      Speller(N, Terms, Terms.numbers() ? IsRoot : Speller::Predicate()).operation(N).Text;
  Speller Spell(N, Terms);
  Formula Estimate =
      format({Operation::Call, Divides && !ByRoot ? "rcp_estimate" : "rsqrt_estimate"},
             Spell.value(*Input));
  Formula After = format({Operation::Multiply, "*"}, {Spell.value(*N.Inputs[0]), Estimate});
  return {N.Where, BMOA_ONLY(Divides ? BMOA_RECIPROCAL : BMOA_APPROX_FUNC), Before,
          After.Text + ", refined", "reciprocal_estimate"};
}

Rewrite sharedReciprocal(const Node &N, const Graph &In) {
  Glossary Terms(In);
  std::string Before = Speller(N, Terms).operation(N).Text;
  Speller Spell(N, Terms);
  Formula Reciprocal = format({Operation::Divide, "/"}, {Formula{"1"}, Spell.value(*N.Inputs[1])});
  return {N.Where, BMOA_ONLY(BMOA_RECIPROCAL), Before,
          format({Operation::Multiply, "*"}, {Spell.value(*N.Inputs[0]), Reciprocal}).Text};
}

class CodeReader {
public:
  using Sink = function_ref<void(StringRef Pass, const Rewrite &)>;
  CodeReader(const Graph &Final, const MachineCode &Code, Sink Report)
      : Final(Final), Code(Code), Report(Report) {}

  void run() {
    for (const Node &N : Final.nodes())
      if (is(N, Operation::Divide) && N.Flags.allowReciprocal()) {
        Divisions &Alike = Divisors[divisorOf(N)];
        (has(N, MachineCode::Divide) ? Alike.AnyIsLeft : Alike.AnyIsGone) = true;
      }
    for (const Node &N : Final.nodes()) {
      if (calls(N, "fmuladd") && has(N, MachineCode::Fuse))
        Report(FrontEnd, multiplyAdd(N, Final));
      else if (isSum(N) || is(N, Operation::Multiply))
        readSumOrProduct(N);
      else if (is(N, Operation::Divide))
        readQuotient(N);
      else if (calls(N, "sqrt"))
        readRoot(N);
      else if (calls(N, "pow") && N.Flags.approxFunc())
        readPower(N);
      if (has(N, MachineCode::Regroup) && !isPartOfRegrouping(N))
        Report(Combiner, {N.Where, BMOA_ONLY(BMOA_REASSOCIATION), chainOf(N), "another grouping"});
    }
  }

private:
  bool has(const Node &N, unsigned Kinds) const { return N.Op && (Code.at(N.Original) & Kinds); }

  /// Whether nothing computes it by itself any more.
  bool isAbsorbed(const Node &N, const Node &By) const {
    return N.Op && !has(N, MachineCode::Any) && blockOf(N) == blockOf(By);
  }

  static const BasicBlock *blockOf(const Node &N) {
    return cast<Instruction>(N.Original)->getParent();
  }

  /// The divisions by one number in one block. If they share its reciprocal, one has all the code.
  struct Divisions {
    bool AnyIsLeft = false, AnyIsGone = false;
  };
  using Divisor = std::pair<const Node *, const BasicBlock *>;
  static Divisor divisorOf(const Node &N) { return {N.Inputs[1], blockOf(N)}; }

  void readSumOrProduct(const Node &N) {
    if (!has(N, MachineCode::Fuse))
      return;
    StringRef Pass = has(N, MachineCode::LateFuse) ? Combiner : Selection;
    // A product that has other uses is computed as well.
    const Node *Product = nullptr;
    bool TakesInSum = false, FollowsFusion = false, HasQuotient = false;
    for (const Node *Input : N.Inputs) {
      const Node &Term = *withoutSign(Input);
      if (is(Term, Operation::Multiply) && blockOf(Term) == blockOf(N) &&
          (!Product || (!isAbsorbed(*Product, N) && isAbsorbed(Term, N))))
        Product = &Term;
      TakesInSum |= isSum(Term) && isAbsorbed(Term, N);
      FollowsFusion |= (isSum(Term) || calls(Term, "fmuladd")) && has(Term, MachineCode::Fuse);
      HasQuotient |= is(Term, Operation::Divide) || calls(Term, "sqrt") || calls(Term, "powi");
    }
    // (a * b + c * d) + e becomes a * b + (c * d + e).
    TakesInSum |= FollowsFusion && !Product && !HasQuotient;
    if (isSum(N) && Product && !TakesInSum)
      return Report(Pass, fusion(N, *Product, Final));
    // A product is fused as in (x + 1) * y, and also with a zero, merely to negate it.
    if (!isSum(N) && !TakesInSum)
      return;
    auto IsPart = [&](const Node &Part) {
      return (isSum(Part) || is(*withoutSign(&Part), Operation::Multiply)) && isAbsorbed(Part, N);
    };
    BmoaMechanisms Regrouped =
        TakesInSum && isSum(N) && N.Flags.allowReassoc() ? BMOA_ONLY(BMOA_REASSOCIATION) : 0;
    Report(Pass, {N.Where, BMOA_ONLY(BMOA_CONTRACTION) | Regrouped, textOf(N, Final, IsPart),
                  "fused multiply-adds"});
  }

  /// An estimate has no line of its own, but takes the place of the exact instruction or a call.
  bool isEstimated(const Node &N, unsigned Exact) const {
    return !has(N, Exact | MachineCode::Call) &&
           Code.at(blockOf(N)->getParent()) & MachineCode::Estimate;
  }

  void readQuotient(const Node &N) {
    using namespace PatternMatch;
    if (!N.Flags.allowReciprocal())
      return;
    const Divisions &Alike = Divisors.at(divisorOf(N));
    if (!Alike.AnyIsLeft && !N.Inputs[1]->Constant && isEstimated(N, MachineCode::Divide))
      return Report(Selection, estimate(N, Final));
    const APFloat *Number = nullptr;
    bool IsExact = match(N.Original, m_FDiv(m_FPOne(), m_Value())) ||
                   (match(N.Original, m_FDiv(m_Value(), m_APFloat(Number))) &&
                    Number->getExactInverse(nullptr));
    // The products may have been fused into sums.
    if (!IsExact && (has(N, MachineCode::Multiply) || (Alike.AnyIsLeft && Alike.AnyIsGone)))
      Report(Selection, sharedReciprocal(N, Final));
  }

  /// An estimate of the reciprocal root has its remark at the division.
  void readRoot(const Node &N) {
    auto DividesByIt = [&](const User *U) {
      return isa<BinaryOperator>(U) && cast<BinaryOperator>(U)->getOpcode() == Instruction::FDiv &&
             U->getOperand(1) == N.Original && !(Code.at(U) & MachineCode::Divide);
    };
    if (N.Flags.approxFunc() && isEstimated(N, MachineCode::Root) &&
        !all_of(N.Original->users(), DividesByIt))
      Report(Selection, estimate(N, Final));
  }

  void readPower(const Node &N) {
    if (has(N, MachineCode::Root) || isEstimated(N, MachineCode::CubeRoot))
      Report(Selection, {N.Where, BMOA_ONLY(BMOA_APPROX_FUNC), textOf(N, Final), "square roots"});
    else if (has(N, MachineCode::CubeRoot))
      Report(Selection, {N.Where, BMOA_ONLY(BMOA_APPROX_FUNC), textOf(N, Final), "a cube root"});
  }

  /// A long chain is regrouped in many steps, of which the last stands for all on its line. The
  /// end of a vectorized sum has had its remark.
  bool isPartOfRegrouping(const Node &N) const {
    for (const Value *V = N.Original; V->hasOneUse();) {
      const auto *Next = cast<Instruction>(V->user_back());
      if (siteOf(*Next).Line != N.Where.Line)
        return false;
      if (const auto *Call = dyn_cast<IntrinsicInst>(Next))
        return is_contained({Intrinsic::vector_reduce_fadd, Intrinsic::vector_reduce_fmul},
                            Call->getIntrinsicID());
      if (!isa<BinaryOperator>(Next))
        return false;
      if (Code.at(Next) & MachineCode::Regroup)
        return true;
      V = Next;
    }
    return false;
  }

  std::string chainOf(const Node &N) const {
    return textOf(N, Final, [&](const Node &Part) {
      return Part.Height + 3 > N.Height && Part.Original->hasOneUse() &&
             (isSum(N) ? isSum(Part) : Part.Op == N.Op);
    });
  }

  const Graph &Final;
  const MachineCode &Code;
  Sink Report;
  DenseMap<Divisor, Divisions> Divisors;
};

} // namespace

void predictBackEndRewrites(Graph &Final, const Backend &Target, RewriteSink Report) {
  for (const Node &N : Final.nodes()) {
    if (!N.Op)
      continue;
    const auto &I = cast<Instruction>(*N.Original);
    if (const Instruction *Product = Target.fusibleProduct(I))
      Report(fusion(N, Final[Product], Final));
    if (Target.mayEstimate(I))
      Report(estimate(N, Final));
    else if (Target.sharesReciprocal(I))
      Report(sharedReciprocal(N, Final));
  }
}

void findBackEndRewrites(const Graph &Final, const MachineCode &Code,
                         function_ref<void(StringRef Pass, const Rewrite &)> Report) {
  CodeReader(Final, Code, Report).run();
}

} // namespace bmoa
