// Rewrites at the two ends of the compiler, where no pass can be watched.
#include "summary/Backend.h"
#include "trail/Rewrites.h"

#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace bmoa {
namespace {

const Operation Fused{Operation::Call, "fma"}, Negation{Operation::Negate, "-"};

Rewrite fusion(const Node &Sum, const Node &Product) {
  auto IsPart = [&](const Node &N) {
    return &N == &Product || (N.isNegation() && N.Inputs[0] == &Product);
  };
  Speller Spell(Sum);
  unsigned Side = IsPart(*Sum.Inputs[0]) ? 0 : 1;
  Formula Inputs[] = {Spell.input(Product, 0), Spell.input(Product, 1),
                      Spell.value(*Sum.Inputs[1 - Side])};
  bool Subtracts = Sum.Op && Sum.Op->Kind == Operation::Subtract;
  if ((Subtracts && Side == 1) != (Sum.Inputs[Side] != &Product))
    Inputs[0] = format(Negation, Inputs[0]);
  if (Subtracts && Side == 0)
    Inputs[2] = format(Negation, Inputs[2]);
  return {Sum.Where,
          BMOA_ONLY(BMOA_CONTRACTION),
          Speller(Sum, IsPart).operation(Sum).Text,
          format(Fused, Inputs).Text,
          "fma",
          {(Product.Where.Line ? Product : Sum).Where.Symbol}};
}

Rewrite estimate(const Node &N) {
  bool Divides = N.Inputs.size() == 2;
  const Node *Input = N.Inputs.back();
  bool ByRoot = Divides && Input->Op && Input->Op->isCall("sqrt");
  if (ByRoot)
    Input = Input->Inputs[0];
  Speller Spell(N);
  Formula Estimate =
      format({Operation::Call, Divides && !ByRoot ? "rcp_estimate" : "rsqrt_estimate"},
             Spell.value(*Input));
  Formula After = format({Operation::Multiply, "*"}, {Spell.value(*N.Inputs[0]), Estimate});
  return {N.Where, BMOA_ONLY(Divides ? BMOA_RECIPROCAL : BMOA_APPROX_FUNC),
          Speller(N).operation(N).Text, After.Text + ", refined", "reciprocal_estimate"};
}

Rewrite sharedReciprocal(const Node &N) {
  Speller Spell(N);
  Formula Reciprocal = format({Operation::Divide, "/"}, {Formula{"1"}, Spell.value(*N.Inputs[1])});
  return {N.Where, BMOA_ONLY(BMOA_RECIPROCAL), Speller(N).operation(N).Text,
          format({Operation::Multiply, "*"}, {Spell.value(*N.Inputs[0]), Reciprocal}).Text};
}

} // namespace

void findFrontEndRewrites(const Graph &Fresh, RewriteSink Report) {
  for (const Node &N : Fresh.nodes()) {
    if (!N.Op || !N.Op->isCall("fmuladd"))
      continue;
    Report({N.Where, BMOA_ONLY(BMOA_CONTRACTION), Speller(N).unfused(N).Text,
            Speller(N).operation(N).Text});
  }
}

void findBackEndRewrites(Graph &Final, const Backend &Target, const TargetLibraryInfo &Library,
                         RewriteSink Report) {
  for (const Node &N : Final.nodes()) {
    if (!N.Op)
      continue;
    const auto &I = cast<Instruction>(*N.Original);
    if (const Instruction *Product = Target.fusibleProduct(I))
      Report(fusion(N, Final[Product]));
    if (Target.mayEstimate(I))
      Report(estimate(N));
    else if (Target.sharesReciprocal(I))
      Report(sharedReciprocal(N));
    if (StringRef Routine = vectorRoutineOf(I, Library); !Routine.empty()) {
      Node Renamed = N;
      Renamed.Op = Operation{Operation::Call, Routine.str()};
      Report({N.Where, BMOA_ONLY(BMOA_VECTORIZATION) | BMOA_ONLY(BMOA_VECTOR_LIBRARY),
              Speller(N).operation(N).Text, Speller(N).operation(Renamed).Text});
    }
  }
}

} // namespace bmoa
