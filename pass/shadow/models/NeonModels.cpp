// The NEON intrinsics that clang does not already write as portable operations.
#include "shadow/models/Model.h"

using namespace llvm;

namespace bmoa {
namespace {

using Combine = Real(Real, Real);

StringRef operationOf(const CallBase &Call) {
  return externalName(Call).drop_front(strlen("llvm.aarch64.neon.")).split('.').first;
}

Real plus(Real X, Real Y) {
  return X + Y;
}
Real times(Real X, Real Y) {
  return X * Y;
}
Real distance(Real X, Real Y) {
  return (X - Y).apply(BMOA_MATH_fabs);
}
template <BmoaMath Function> Real ofNumbers(Real X, Real Y) {
  return X.apply(Function, Y);
}
template <BmoaMath Function> Real orNaN(Real X, Real Y) {
  return X.extreme(Function, Y);
}
Real reciprocalStep(Real X, Real Y) {
  return X.constant(2) - X * Y;
}
Real rootStep(Real X, Real Y) {
  return (X.constant(3) - X * Y) * X.constant(0.5);
}

template <Combine *Function> Value *eachLane(Modelled &M) {
  return Function(M[0], M[1]);
}
template <Combine *Function> Value *fused(Modelled &M) {
  return M.keepNative(&M.Call, Function(M[0], M[1]));
}

template <Combine *Function> Value *pairwise(Modelled &M) {
  unsigned Count = laneCount(M.type());
  return fromLanes(M.B, M.type(), [&](unsigned Lane) {
    Real Source = M[2 * Lane / Count];
    return Function(Source.lane(2 * Lane % Count), Source.lane(2 * Lane % Count + 1));
  });
}

template <Combine *Function> Real tree(Real X, unsigned First, unsigned Count) {
  if (Count == 1)
    return X.lane(First);
  return Function(tree<Function>(X, First, Count / 2),
                  tree<Function>(X, First + Count / 2, Count / 2));
}

template <Combine *Function> Value *across(Modelled &M) {
  return tree<Function>(M[0], 0, laneCount(M[0].type()));
}

/// An estimate stands for the number that it estimates.
template <bool OfRoot> Value *estimate(Modelled &M) {
  return M.keepNative(&M.Call, M[0].constant(1) / (OfRoot ? M[0].apply(BMOA_MATH_sqrt) : M[0]));
}

template <BmoaMath Rounding> Value *convert(Modelled &M) {
  return M[0].apply(Rounding).toInteger(M.type(), operationOf(M.Call).ends_with("s"));
}

template <CmpInst::Predicate Predicate> Value *compareMagnitudes(Modelled &M) {
  return M.B.CreateSExt(
      M.B.CreateFCmp(Predicate, M[0].apply(BMOA_MATH_fabs), M[1].apply(BMOA_MATH_fabs)), M.type());
}

/// ld2 to ld4 take turns between their vectors; ld1x2 to ld1x4 fill one after the other.
Value *elementAddress(Modelled &M, Type *Vector, unsigned Vectors, unsigned Index, unsigned Lane) {
  bool InTurns = !operationOf(M.Call).contains('x');
  return M.B.CreateConstGEP1_32(Vector->getScalarType(), M[M.Call.arg_size() - 1],
                                InTurns ? Lane * Vectors + Index
                                        : Index * laneCount(Vector) + Lane);
}

Value *loadVectors(Modelled &M) {
  unsigned Vectors = M.type()->getStructNumElements();
  Type *Vector = M.type()->getStructElementType(0);
  Value *Result = PoisonValue::get(M.type());
  for (unsigned Index = 0; Index < Vectors; ++Index) {
    Value *Loaded = fromLanes(M.B, Vector, [&](unsigned Lane) {
      return M.B.CreateLoad(Vector->getScalarType(),
                            elementAddress(M, Vector, Vectors, Index, Lane));
    });
    Result = M.B.CreateInsertValue(Result, Loaded, Index);
  }
  return Result;
}

Value *storeVectors(Modelled &M) {
  unsigned Vectors = M.Call.arg_size() - 1;
  for (unsigned Index = 0; Index < Vectors; ++Index)
    for (unsigned Lane = 0; Lane < laneCount(M[0].type()); ++Lane)
      M.B.CreateStore(M[Index].lane(Lane), elementAddress(M, M[0].type(), Vectors, Index, Lane));
  return M.B.getTrue();
}

const NamedModel NeonIntrinsics[] = {
    {"fmin", eachLane<orNaN<BMOA_MATH_fmin>>},
    {"fmax", eachLane<orNaN<BMOA_MATH_fmax>>},
    {"fminnm", eachLane<ofNumbers<BMOA_MATH_fmin>>},
    {"fmaxnm", eachLane<ofNumbers<BMOA_MATH_fmax>>},
    {"fabd", eachLane<distance>},
    {"fmulx", fused<times>},
    {"frecps", fused<reciprocalStep>},
    {"frsqrts", fused<rootStep>},
    {"frecpe", estimate<false>},
    {"frsqrte", estimate<true>},
    {"faddp", pairwise<plus>},
    {"fminp", pairwise<orNaN<BMOA_MATH_fmin>>},
    {"fmaxp", pairwise<orNaN<BMOA_MATH_fmax>>},
    {"fminnmp", pairwise<ofNumbers<BMOA_MATH_fmin>>},
    {"fmaxnmp", pairwise<ofNumbers<BMOA_MATH_fmax>>},
    {"faddv", across<plus>},
    {"fminv", across<orNaN<BMOA_MATH_fmin>>},
    {"fmaxv", across<orNaN<BMOA_MATH_fmax>>},
    {"fminnmv", across<ofNumbers<BMOA_MATH_fmin>>},
    {"fmaxnmv", across<ofNumbers<BMOA_MATH_fmax>>},
    {"fcvtzs fcvtzu", convert<BMOA_MATH_trunc>},
    {"fcvtns fcvtnu", convert<BMOA_MATH_roundeven>},
    {"fcvtms fcvtmu", convert<BMOA_MATH_floor>},
    {"fcvtps fcvtpu", convert<BMOA_MATH_ceil>},
    {"fcvtas fcvtau", convert<BMOA_MATH_round>},
    {"facge", compareMagnitudes<CmpInst::FCMP_OGE>},
    {"facgt", compareMagnitudes<CmpInst::FCMP_OGT>},
    {"ld2 ld3 ld4 ld1x2 ld1x3 ld1x4", loadVectors},
    {"st2 st3 st4 st1x2 st1x3 st1x4", storeVectors},
};

} // namespace

Model findNeonModel(const CallBase &Call) {
  if (!externalName(Call).starts_with("llvm.aarch64.neon."))
    return nullptr;
  const NamedModel *Entry = findEntry(NeonIntrinsics, operationOf(Call));
  return Entry ? Entry->Emit : nullptr;
}

} // namespace bmoa
