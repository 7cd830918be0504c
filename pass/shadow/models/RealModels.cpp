// The real functions of libm that shadows do not compute themselves, and LLVM's portable
// intrinsics.
#include "shadow/models/Model.h"

using namespace llvm;

namespace bmoa {
namespace {

/// libm returns a second result through a pointer, and an intrinsic in a struct.
Value *twoResults(Modelled &M, Value *First, Value *Second) {
  if (M.type()->isStructTy())
    return M.B.CreateInsertValue(M.B.CreateInsertValue(PoisonValue::get(M.type()), First, 0),
                                 Second, 1);
  if (M.type()->isVoidTy())
    M.B.CreateStore(First, M[1]);
  M.B.CreateStore(Second, M[M.Call.arg_size() - 1]);
  return First;
}

Real secondAsReal(Modelled &M) {
  Value *Integer = M[1];
  if (M.type()->isVectorTy() && !Integer->getType()->isVectorTy())
    Integer = M.B.CreateVectorSplat(laneCount(M.type()), Integer);
  return {M.B, M.B.CreateSIToFP(Integer, M.type())};
}

Value *isOfClass(Modelled &M, FPClassTest Class) {
  return M.B.CreateZExt(M.B.createIsFPClass(M[0], Class), M.type());
}

Value *frexp(Modelled &M) {
  Real X = M[0];
  Real Exponent = (X.apply(BMOA_MATH_logb) + X.constant(1))
                      .when(M.B.createIsFPClass(X, fcNormal | fcSubnormal), X.constant(0));
  Real Fraction = X.apply(BMOA_MATH_scalb, -Exponent);
  return twoResults(M, Fraction, Exponent.toInteger(X.type()->getWithNewType(M.B.getInt32Ty())));
}

Value *modf(Modelled &M) {
  Real X = M[0];
  Real Whole = X.apply(BMOA_MATH_trunc);
  Real Fraction = X.constant(0).when(M.B.createIsFPClass(X, fcInf), X - Whole);
  return twoResults(M, Fraction.apply(BMOA_MATH_copysign, X), Whole);
}

Value *remquo(Modelled &M) {
  Real Rest = M[0].apply(BMOA_MATH_remainder, M[1]);
  Real Quotient = ((M[0] - Rest) / M[1]).apply(BMOA_MATH_round);
  return twoResults(M, Rest,
                    Quotient.apply(BMOA_MATH_fmod, Rest.constant(8)).toInteger(M.B.getInt32Ty()));
}

template <Real (*Combine)(Real, Real)> Value *reduce(Modelled &M) {
  Real Vector = M[M.Call.arg_size() - 1];
  bool HasStart = M.Call.arg_size() == 2;
  Value *Result = M[0].lane(0);
  for (unsigned Lane = HasStart ? 0 : 1; Lane < laneCount(Vector.type()); ++Lane)
    Result = Combine(Vector.with(Result), Vector.lane(Lane));
  return Result;
}

Real add(Real X, Real Y) {
  return X + Y;
}
Real multiply(Real X, Real Y) {
  return X * Y;
}
template <BmoaMath Function> Real binary(Real X, Real Y) {
  return X.apply(Function, Y);
}
template <BmoaMath Function> Real extreme(Real X, Real Y) {
  return X.extreme(Function, Y);
}

/// Of a masked load or store, or of a gather or scatter.
Value *laneAddress(Modelled &M, Value *Pointer, Type *Vector, unsigned Lane) {
  return Pointer->getType()->isVectorTy()
             ? laneOf(M.B, Pointer, Lane)
             : M.B.CreateConstGEP1_32(Vector->getScalarType(), Pointer, Lane);
}

Value *maskedLoad(Modelled &M) {
  unsigned Last = M.Call.arg_size() - 1;
  return M.loadLanes(M[Last - 1], M[Last],
                     [&](unsigned Lane) { return laneAddress(M, M[0], M.type(), Lane); });
}

Value *maskedStore(Modelled &M) {
  return M.storeLanes(M[M.Call.arg_size() - 1], M[0],
                      [&](unsigned Lane) { return laneAddress(M, M[1], M[0].type(), Lane); });
}

const NamedModel VectorIntrinsics[] = {
    {"vector.reduce.fadd", reduce<add>},
    {"vector.reduce.fmul", reduce<multiply>},
    {"vector.reduce.fmin", reduce<binary<BMOA_MATH_fmin>>},
    {"vector.reduce.fmax", reduce<binary<BMOA_MATH_fmax>>},
    {"vector.reduce.fminimum", reduce<extreme<BMOA_MATH_fmin>>},
    {"vector.reduce.fmaximum", reduce<extreme<BMOA_MATH_fmax>>},
    {"masked.load masked.gather", maskedLoad},
    {"masked.store masked.scatter", maskedStore},
};

const struct {
  StringRef Name;
  /// Of the libm function, result first: f for the number, i, p or v.
  StringRef Signature;
  Model Emit;
} Functions[] = {
    {"ldexp scalbn scalbln", "ffi",
     [](Modelled &M) -> Value * { return M[0].apply(BMOA_MATH_scalb, secondAsReal(M)); }},
    {"powi __powidf2 __powisf2", "ffi",
     [](Modelled &M) { return M.keepNative(&M.Call, M[0].apply(BMOA_MATH_pow, secondAsReal(M))); }},
    {"lrint llrint", "if",
     [](Modelled &M) { return M[0].apply(BMOA_MATH_rint).toInteger(M.type()); }},
    {"lround llround", "if",
     [](Modelled &M) { return M[0].apply(BMOA_MATH_round).toInteger(M.type()); }},
    {"ilogb", "if", [](Modelled &M) { return M[0].apply(BMOA_MATH_logb).toInteger(M.type()); }},
    {"frexp", "ffp", frexp},
    {"modf", "ffp", modf},
    {"remquo", "fffp", remquo},
    {"sincos", "vfpp",
     [](Modelled &M) {
       Real Sine = M[0].apply(BMOA_MATH_sin);
       return twoResults(M, Sine, M[0].apply(BMOA_MATH_cos));
     }},
    {"lgamma_r lgammaf_r lgammal_r", "ffp",
     [](Modelled &M) { return M.keepNative(&M.Call, M[0].apply(BMOA_MATH_lgamma)); }},
    {"minimum fminimum", "fff",
     [](Modelled &M) -> Value * { return M[0].extreme(BMOA_MATH_fmin, M[1]); }},
    {"maximum fmaximum", "fff",
     [](Modelled &M) -> Value * { return M[0].extreme(BMOA_MATH_fmax, M[1]); }},
    {"isnan __isnan", "if", [](Modelled &M) { return isOfClass(M, fcNan); }},
    {"finite __finite", "if", [](Modelled &M) { return isOfClass(M, fcFinite); }},
    {"isinf __isinf", "if",
     [](Modelled &M) {
       Value *Positive = isOfClass(M, fcPosInf);
       return M.B.CreateSub(Positive, isOfClass(M, fcNegInf));
     }},
};

std::string signatureOf(const CallBase &Call) {
  std::string Signature;
  for (const Type *T : Call.getFunctionType()->subtypes())
    Signature += T->isVoidTy()                        ? 'v'
                 : T->isIntegerTy()                   ? 'i'
                 : T->isPointerTy()                   ? 'p'
                 : T == Call.getOperand(0)->getType() ? 'f'
                                                      : '?';
  return Signature;
}

Value *fma(Modelled &M) {
  return M.B.CreateIntrinsic(M.type(), Intrinsic::fma, {M[0], M[1], M[2]});
}

} // namespace

Model findRealModel(const CallBase &Call) {
  StringRef Intrinsic = externalName(Call);
  if (Intrinsic.consume_front("llvm."))
    if (const NamedModel *Entry = findEntry(VectorIntrinsics, Intrinsic.split(".v").first))
      return Entry->Emit;
  if (Call.arg_empty() || !isNumber(Call.getArgOperand(0)))
    return nullptr;

  Model Found = nullptr;
  findMathName(Call, [&](StringRef Name) {
    const auto *Entry = findEntry(Functions, Name);
    if (Entry && (isa<IntrinsicInst>(Call) || Entry->Signature == signatureOf(Call)))
      Found = Entry->Emit;
    else if (Name == "fma" && !isa<IntrinsicInst>(Call) && signatureOf(Call) == "ffff")
      Found = fma;
    return Found;
  });
  return Found;
}

} // namespace bmoa
