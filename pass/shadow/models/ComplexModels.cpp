// Complex functions and the compiler's helpers for multiplying and dividing. The formulas for the
// inverse functions are Kahan's, which get the branch cuts right from the signs of zeros.
#include "shadow/models/Model.h"

using namespace llvm;

namespace bmoa {
namespace {

struct Complex {
  Real Re, Im;

  Complex operator*(const Complex &W) const {
    return {Re * W.Re - Im * W.Im, Re * W.Im + Im * W.Re};
  }
  Complex operator/(const Complex &W) const {
    Complex Product = *this * W.conjugate();
    Real Norm = W.Re * W.Re + W.Im * W.Im;
    return {Product.Re / Norm, Product.Im / Norm};
  }
  Complex operator-() const { return {-Re, -Im}; }
  Complex plus(double X) const { return {Re + Re.constant(X), Im}; }
  Complex conjugate() const { return {Re, -Im}; }
  Complex timesI() const { return {-Im, Re}; }
  Complex overI() const { return {Im, -Re}; }
  Real modulus() const { return Re.apply(BMOA_MATH_hypot, Im); }
  Real argument() const { return Im.apply(BMOA_MATH_atan2, Re); }
};

Complex exp(const Complex &Z) {
  Real Radius = Z.Re.apply(BMOA_MATH_exp);
  return {Radius * Z.Im.apply(BMOA_MATH_cos), Radius * Z.Im.apply(BMOA_MATH_sin)};
}

Complex log(const Complex &Z) {
  return {Z.modulus().apply(BMOA_MATH_log), Z.argument()};
}

Complex sqrt(const Complex &Z) {
  IRBuilderBase &B = Z.Re.B;
  Real Zero = Z.Re.constant(0);
  Real Half = Z.Re.constant(0.5);
  Real Larger = (Half * (Z.modulus() + Z.Re.apply(BMOA_MATH_fabs))).apply(BMOA_MATH_sqrt);
  Real Smaller =
      Zero.when(B.CreateFCmpOEQ(Larger, Zero), Half * Z.Im.apply(BMOA_MATH_fabs) / Larger);
  Value *Left = B.CreateFCmpOLT(Z.Re, Zero);
  return {Smaller.when(Left, Larger), Larger.when(Left, Smaller).apply(BMOA_MATH_copysign, Z.Im)};
}

Complex pow(const Complex &Z, const Complex &W) {
  Complex Power = exp(W * log(Z));
  Real Zero = Z.Re.constant(0);
  Value *Vanishes = Zero.B.CreateFCmpOEQ(Z.modulus(), Zero);
  return {Zero.apply(BMOA_MATH_pow, W.Re).when(Vanishes, Power.Re), Zero.when(Vanishes, Power.Im)};
}

Complex multiply(const Complex &Z, const Complex &W) {
  return Z * W;
}
Complex divide(const Complex &Z, const Complex &W) {
  return Z / W;
}

Complex sinh(const Complex &Z) {
  return {Z.Re.apply(BMOA_MATH_sinh) * Z.Im.apply(BMOA_MATH_cos),
          Z.Re.apply(BMOA_MATH_cosh) * Z.Im.apply(BMOA_MATH_sin)};
}

Complex cosh(const Complex &Z) {
  return {Z.Re.apply(BMOA_MATH_cosh) * Z.Im.apply(BMOA_MATH_cos),
          Z.Re.apply(BMOA_MATH_sinh) * Z.Im.apply(BMOA_MATH_sin)};
}

Complex tanh(const Complex &Z) {
  return sinh(Z) / cosh(Z);
}
Complex cos(const Complex &Z) {
  return cosh(Z.timesI());
}

Complex asin(const Complex &Z) {
  Complex Below = sqrt((-Z).plus(1));
  Complex Above = sqrt(Z.plus(1));
  return {Z.Re.apply(BMOA_MATH_atan2, (Below * Above).Re),
          (Below.conjugate() * Above).Im.apply(BMOA_MATH_asinh)};
}

Complex acos(const Complex &Z) {
  Complex Below = sqrt((-Z).plus(1));
  Complex Above = sqrt(Z.plus(1));
  return {Z.Re.constant(2) * Below.Re.apply(BMOA_MATH_atan2, Above.Re),
          (Above.conjugate() * Below).Im.apply(BMOA_MATH_asinh)};
}

Complex acosh(const Complex &Z) {
  Complex Below = sqrt(Z.plus(-1));
  Complex Above = sqrt(Z.plus(1));
  return {(Below.conjugate() * Above).Re.apply(BMOA_MATH_asinh),
          Z.Re.constant(2) * Below.Im.apply(BMOA_MATH_atan2, Above.Re)};
}

Complex atanh(const Complex &Z) {
  auto [X, Y] = Z;
  Real Below = X.constant(1) - X;
  Real Ratio = X.constant(4) * X / (Below * Below + Y * Y);
  return {X.constant(0.25) * Ratio.apply(BMOA_MATH_log1p),
          X.constant(0.5) * (Y + Y).apply(BMOA_MATH_atan2, Below * (X.constant(1) + X) - Y * Y)};
}

/// Makes sin of sinh, asinh of asin, and so on.
template <Complex (*Function)(const Complex &)> Complex rotated(const Complex &Z) {
  return Function(Z.timesI()).overI();
}

// A complex number travels as two scalars, a vector, an array, a struct, or in memory.

SmallVector<Type *, 2> partsOf(Type *T) {
  if (T->isStructTy())
    return SmallVector<Type *, 2>(T->subtypes());
  return T->isArrayTy() ? SmallVector<Type *, 2>(T->getArrayNumElements(), T->getArrayElementType())
                        : SmallVector<Type *, 2>(laneCount(T), T->getScalarType());
}

Value *partOf(IRBuilderBase &B, Value *V, unsigned Part) {
  return V->getType()->isAggregateType() ? B.CreateExtractValue(V, Part) : laneOf(B, V, Part);
}

std::vector<Real> argumentParts(Modelled &M) {
  std::vector<Real> Parts;
  for (unsigned Index = 0; Index < M.Call.arg_size(); ++Index) {
    Type *InMemory = M.Call.getParamByValType(Index);
    Value *V = InMemory ? M.B.CreateLoad(InMemory, M[Index]) : M[Index].V;
    for (unsigned Part = 0; Part < partsOf(V->getType()).size(); ++Part)
      Parts.push_back({M.B, partOf(M.B, V, Part)});
  }
  return Parts;
}

Value *give(Modelled &M, const Complex &Z) {
  Value *Result = PoisonValue::get(M.type());
  for (unsigned Part : {0, 1}) {
    Value *V = M.keepNative(partOf(M.B, &M.Call, Part), Part ? Z.Im : Z.Re);
    Result = M.type()->isVectorTy() ? M.B.CreateInsertElement(Result, V, Part)
                                    : M.B.CreateInsertValue(Result, V, Part);
  }
  return Result;
}

template <Real (Complex::*Function)() const> Value *toReal(Modelled &M) {
  std::vector<Real> X = argumentParts(M);
  return M.keepNative(&M.Call, (Complex{X[0], X[1]}.*Function)());
}

template <Complex (*Function)(const Complex &)> Value *ofOne(Modelled &M) {
  std::vector<Real> X = argumentParts(M);
  return give(M, Function({X[0], X[1]}));
}

template <Complex (*Function)(const Complex &, const Complex &)> Value *ofTwo(Modelled &M) {
  std::vector<Real> X = argumentParts(M);
  return give(M, Function({X[0], X[1]}, {X[2], X[3]}));
}

const struct {
  StringRef Name;
  unsigned Results, Arguments; ///< in real numbers
  Model Emit;
} ComplexFunctions[] = {
    {"cabs", 1, 2, toReal<&Complex::modulus>},
    {"carg", 1, 2, toReal<&Complex::argument>},
    {"cexp", 2, 2, ofOne<exp>},
    {"clog", 2, 2, ofOne<log>},
    {"csqrt", 2, 2, ofOne<sqrt>},
    {"csinh", 2, 2, ofOne<sinh>},
    {"ccosh", 2, 2, ofOne<cosh>},
    {"ctanh", 2, 2, ofOne<tanh>},
    {"csin", 2, 2, ofOne<rotated<sinh>>},
    {"ccos", 2, 2, ofOne<cos>},
    {"ctan", 2, 2, ofOne<rotated<tanh>>},
    {"casin", 2, 2, ofOne<asin>},
    {"cacos", 2, 2, ofOne<acos>},
    {"catan", 2, 2, ofOne<rotated<atanh>>},
    {"casinh", 2, 2, ofOne<rotated<asin>>},
    {"cacosh", 2, 2, ofOne<acosh>},
    {"catanh", 2, 2, ofOne<atanh>},
    {"cpow", 2, 4, ofTwo<pow>},
    {"__mulsc3 __muldc3 __mulxc3 __multc3", 2, 4, ofTwo<multiply>},
    {"__divsc3 __divdc3 __divxc3 __divtc3", 2, 4, ofTwo<divide>},
};

} // namespace

Model findComplexModel(const CallBase &Call) {
  SmallVector<Type *, 2> Results = partsOf(Call.getType());
  SmallVector<Type *> All(Results.begin(), Results.end());
  for (const Use &Argument : Call.args()) {
    Type *InMemory = Call.getParamByValType(Argument.getOperandNo());
    All.append(partsOf(InMemory ? InMemory : Argument->getType()));
  }
  if (All.empty() || !isNumber(All[0]) || !all_equal(All))
    return nullptr;

  Model Found = nullptr;
  findMathName(Call, [&](StringRef Name) {
    const auto *Entry = findEntry(ComplexFunctions, Name);
    if (Entry && Entry->Results == Results.size() &&
        Entry->Results + Entry->Arguments == All.size())
      Found = Entry->Emit;
    return Found;
  });
  return Found;
}

} // namespace bmoa
