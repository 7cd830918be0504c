#include "shadow/Numbers.h"

#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace bmoa {
namespace {

constexpr struct {
  StringLiteral Name;
  unsigned Arity;
} MathFunctions[] = {
#define BMOA_LIBM(name, arity, function) {#name, arity},
#include "abi/libm.def"
};

StringRef libmName(StringRef Name) {
  return StringSwitch<StringRef>(Name)
#define BMOA_LIBM_ALIAS(name, same) .Case(#name, #same)
#include "abi/libm.def"
      .Default(Name);
}

} // namespace

BmoaType formatOf(const Type *T) {
  if (isa<ScalableVectorType>(T))
    return BMOA_TYPE_NONE;
  switch (T->getScalarType()->getTypeID()) {
  case Type::HalfTyID:
    return BMOA_TYPE_HALF;
  case Type::FloatTyID:
    return BMOA_TYPE_FLOAT;
  case Type::DoubleTyID:
    return BMOA_TYPE_DOUBLE;
  case Type::X86_FP80TyID:
    return BMOA_TYPE_X87;
  case Type::FP128TyID:
    return BMOA_TYPE_QUAD;
  default:
    return BMOA_TYPE_NONE;
  }
}

int precisionOf(const Type *T) {
  return static_cast<int>(APFloat::semanticsPrecision(T->getScalarType()->getFltSemantics()));
}

bool holdsFloats(const Type *T) {
  return T->isFloatingPointTy() || any_of(T->subtypes(), holdsFloats);
}

bool involvesFloats(const Instruction &I) {
  return holdsFloats(I.getType()) ||
         any_of(I.operands(), [](const Value *V) { return holdsFloats(V->getType()); });
}

unsigned laneCount(const Type *T) {
  const auto *Vector = dyn_cast<FixedVectorType>(T);
  return Vector ? Vector->getNumElements() : 1;
}

Value *laneOf(IRBuilderBase &B, Value *V, unsigned Lane) {
  return V->getType()->isVectorTy() ? B.CreateExtractElement(V, Lane) : V;
}

Value *fromLanes(IRBuilderBase &B, Type *T, function_ref<Value *(unsigned)> Make) {
  if (!T->isVectorTy())
    return Make(0);
  Value *Result = PoisonValue::get(T);
  for (unsigned Lane = 0; Lane < laneCount(T); ++Lane)
    Result = B.CreateInsertElement(Result, Make(Lane), Lane);
  return Result;
}

StringRef externalName(const CallBase &Call) {
  const auto *Callee = dyn_cast<Function>(Call.getCalledOperand());
  return Callee && Callee->isDeclarationForLinker() ? Callee->getName() : "";
}

bool findMathName(const CallBase &Call, function_ref<bool(StringRef)> Matches) {
  StringRef Name = externalName(Call);
  if (Name.consume_front("llvm."))
    return Matches(libmName(Name.split('.').first));
  if (Name.consume_back("_finite"))
    Name.consume_front("__");
  for (StringRef Suffix : {"", "f", "l", "f32", "f64", "f128"})
    if (Name.ends_with(Suffix) && Matches(libmName(Name.drop_back(Suffix.size()))))
      return true;
  return false;
}

std::optional<BmoaMath> mathOf(const CallBase &Call) {
  if (!isNumber(&Call) ||
      any_of(Call.args(), [&](const Value *V) { return V->getType() != Call.getType(); }))
    return std::nullopt;
  std::optional<BmoaMath> Found;
  findMathName(Call, [&](StringRef Name) {
    for (unsigned Index = 0; Index < BMOA_MATH_COUNT; ++Index)
      if (MathFunctions[Index].Name == Name && MathFunctions[Index].Arity == Call.arg_size())
        Found = static_cast<BmoaMath>(Index);
    return Found.has_value();
  });
  return Found;
}

StringRef nameOf(BmoaMath Function) {
  return MathFunctions[Function].Name;
}
unsigned arityOf(BmoaMath Function) {
  return MathFunctions[Function].Arity;
}

Intrinsic::ID intrinsicOf(BmoaMath Function) {
  static constexpr std::pair<BmoaMath, Intrinsic::ID> Intrinsics[] = {
      {BMOA_MATH_ceil, Intrinsic::ceil},   {BMOA_MATH_copysign, Intrinsic::copysign},
      {BMOA_MATH_fabs, Intrinsic::fabs},   {BMOA_MATH_floor, Intrinsic::floor},
      {BMOA_MATH_fmax, Intrinsic::maxnum}, {BMOA_MATH_fmin, Intrinsic::minnum},
      {BMOA_MATH_rint, Intrinsic::rint},   {BMOA_MATH_roundeven, Intrinsic::roundeven},
      {BMOA_MATH_round, Intrinsic::round}, {BMOA_MATH_sqrt, Intrinsic::sqrt},
      {BMOA_MATH_trunc, Intrinsic::trunc}};
  for (auto [Math, ID] : Intrinsics)
    if (Math == Function)
      return ID;
  return Intrinsic::not_intrinsic;
}

bool onlyPrints(const CallBase &Call) {
  StringRef Name = externalName(Call);
  return Name.contains("printf") || Name.starts_with("_FortranAioOutput") ||
         Name.starts_with("_ZNSo") || Name.starts_with("bmoa_observe");
}

Function *declarePure(Module &M, const Twine &Prefix, FunctionType *Type) {
  std::string Name = Prefix.str();
  raw_string_ostream(Name) << *Type;
  if (Function *Known = M.getFunction(Name))
    return Known;
  Function *F = Function::Create(Type, GlobalValue::ExternalLinkage, Name, M);
  F->setDoesNotAccessMemory();
  for (auto Kind : {Attribute::NoUnwind, Attribute::WillReturn, Attribute::NoCallback,
                    Attribute::NoSync, Attribute::NoFree})
    F->addFnAttr(Kind);
  // To the inliner, it is one instruction and no call.
  F->addFnAttr("call-inline-cost", "5");
  return F;
}

} // namespace bmoa
