// Rewrites by the front end, which are known by the code that it leaves.
#include "trail/Rewrites.h"

#include "llvm/IR/Instructions.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace bmoa {
namespace {

bool standsWith(const Value *V, const Instruction &I) {
  return isa<Instruction>(V) && cast<Instruction>(V)->getDebugLoc() == I.getDebugLoc();
}

/// (ac + bd) / (cc + dd) and (bc - ad) / (cc + dd), or Smith's form of them, all at one operator.
bool isComplexQuotient(const Instruction &I) {
  Value *Divisor = nullptr;
  if (!match(&I, m_FDiv(m_FSub(m_Value(), m_Value()), m_Value(Divisor))) ||
      !match(Divisor, m_c_FAdd(m_FMul(m_Value(), m_Value()), m_Value())) || !standsWith(Divisor, I))
    return false;
  return Divisor->hasNUses(2) && any_of(Divisor->users(), [&](const User *Other) {
           return match(Other, m_FDiv(m_FAdd(m_Value(), m_Value()), m_Specific(Divisor))) &&
                  standsWith(Other, I);
         });
}

/// ac - bd and ad + bc at one operator, without the test for NaN that C asks for. Fortran has none.
bool isComplexProduct(const Instruction &I) {
  Value *A = nullptr, *B = nullptr, *C = nullptr, *D = nullptr;
  const Instruction *Imaginary = I.getNextNode();
  return match(&I, m_FSub(m_FMul(m_Value(A), m_Value(C)), m_FMul(m_Value(B), m_Value(D)))) &&
         match(Imaginary, m_FAdd(m_FMul(m_Specific(A), m_Specific(D)),
                                 m_FMul(m_Specific(B), m_Specific(C)))) &&
         standsWith(Imaginary, I) && none_of(I.users(), IsaPred<FCmpInst>) &&
         !isFortran(*I.getModule());
}

} // namespace

Exactness exactnessOfProduct(const Node &N) {
  Exactness Found = Exactness::Inexact;
  for (const Node *Factor : {N.Inputs[0], N.Inputs[1]}) {
    const APFloat *Number = nullptr;
    if (!Factor->Constant || !match(Factor->Constant, m_APFloat(Number)))
      continue;
    if (Number->isZero() || abs(*Number).isExactlyValue(1))
      return Exactness::Exact;
    if (Number->getExactInverse(nullptr))
      Found = Exactness::ExactInRange;
  }
  return Found;
}

void findMultiplyAdds(const Graph &Code, RewriteSink Report) {
  for (const Node &N : Code.nodes())
    if (N.Op && N.Op->isCall("fmuladd"))
      Report(multiplyAdd(N, Code));
}

Rewrite multiplyAdd(const Node &N, const Graph &In) {
  Glossary Terms(In);
  return {N.Where,
          BMOA_ONLY(BMOA_CONTRACTION),
          Speller(N, Terms).unfused(N).Text,
          Speller(N, Terms).operation(N).Text,
          "",
          {},
          exactnessOfProduct(N)};
}

void findComplexFormulas(const Graph &Fresh, RewriteSink Report) {
  for (const Node &N : Fresh.nodes()) {
    if (!N.Op || !N.Where.Line)
      continue;
    const auto &I = cast<Instruction>(*N.Original);
    if (isComplexQuotient(I))
      Report({N.Where, BMOA_ONLY(BMOA_COMPLEX_RANGE), "complex division",
              "a formula that can overflow"});
    else if (isComplexProduct(I))
      Report({N.Where, BMOA_ONLY(BMOA_COMPLEX_RANGE), "complex multiplication",
              "a formula that loses infinities"});
  }
}

} // namespace bmoa
