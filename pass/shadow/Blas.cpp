// Calls of BLAS stay as they are, and the runtime computes the shadows of their results.
#include "shadow/Instrumenter.h"

using namespace llvm;

namespace bmoa {
namespace {

struct Routine {
  BmoaBlas Number;
  StringRef Parameters; ///< as in abi/blas.def
  bool IsDouble, IsCblas;

  bool returnsScalar() const { return Parameters.ends_with("="); }
  unsigned first() const { return IsCblas && Number >= BMOA_BLAS_gemv; }
  unsigned count() const { return Parameters.size() - returnsScalar(); }
};

std::optional<Routine> routineNamed(StringRef Name) {
  static constexpr std::pair<StringLiteral, StringLiteral> Routines[] = {
#define BMOA_BLAS(name, parameters) {#name, parameters},
#include "abi/blas.def"
  };
  bool IsCblas = Name.consume_front("cblas_");
  // Libraries with 64-bit integers may add to the names.
  Name.consume_back("64_") || Name.consume_back("_64");
  bool IsDouble = Name.consume_front("d");
  if (!(IsDouble || Name.consume_front("s")) || !(Name.consume_back("_") || IsCblas))
    return std::nullopt;
  for (auto [Number, Entry] : enumerate(Routines))
    if (Name == Entry.first)
      return Routine{static_cast<BmoaBlas>(Number), Entry.second, IsDouble, IsCblas};
  return std::nullopt;
}

/// Fortran passes the lengths of its options last.
bool fits(const Routine &Known, const CallBase &Call) {
  Type *Real =
      Known.IsDouble ? Type::getDoubleTy(Call.getContext()) : Type::getFloatTy(Call.getContext());
  if (Call.isMustTailCall() || Call.arg_size() < Known.first() + Known.count() ||
      (Known.returnsScalar() && Call.getType() != Real) ||
      (Known.first() && !Call.getArgOperand(0)->getType()->isIntegerTy()))
    return false;
  for (unsigned Index = 0; Index < Known.count(); ++Index) {
    Type *T = Call.getArgOperand(Known.first() + Index)->getType();
    char Letter = Known.IsCblas ? Known.Parameters[Index] : 'a';
    if (!(Letter == 'a' ? T->isPointerTy() : Letter == 's' ? T == Real : T->isIntegerTy()))
      return false;
  }
  return true;
}

/// Defined beside a routine that the program brings itself, and which therefore has shadows.
GlobalVariable *markOf(Module &M, StringRef Name) {
  auto *Mark = cast<GlobalVariable>(
      M.getOrInsertGlobal(("bmoa.shadowed." + Name).str(), Type::getInt8Ty(M.getContext())));
  if (Mark->isDeclaration())
    Mark->setLinkage(GlobalValue::ExternalWeakLinkage);
  return Mark;
}

} // namespace

void markOwnBlas(Module &M) {
  for (Function &F : M)
    if (!F.isDeclaration() && !F.hasLocalLinkage() && routineNamed(F.getName())) {
      GlobalVariable *Mark = markOf(M, F.getName());
      Mark->setInitializer(Constant::getNullValue(Mark->getValueType()));
      Mark->setLinkage(GlobalValue::WeakAnyLinkage);
    }
}

bool Instrumenter::instrumentBlasCall(CallBase &Call) {
  const auto *Callee = dyn_cast<Function>(Call.getCalledOperand());
  std::optional<Routine> Known =
      Callee && Callee->isDeclaration() ? routineNamed(Callee->getName()) : std::nullopt;
  if (!Known || !fits(*Known, Call))
    return false;

  B.SetInsertPoint(&Call);
  auto AddressOf = [&](Value *V) -> Value * {
    if (V->getType()->isPointerTy())
      return V;
    Value *Local = createLocal(F, sizeof(double));
    B.CreateStore(V, Local);
    if (isNumber(V))
      storeShadow(V, Local);
    return Local;
  };
  Value *Arguments = createLocal(F, Known->count() * sizeof(uint64_t));
  for (unsigned Index = 0; Index < Known->count(); ++Index)
    B.CreateStore(AddressOf(Call.getArgOperand(Known->first() + Index)),
                  offset(Arguments, Index * sizeof(uint64_t)));
  Value *None = Constant::getNullValue(B.getPtrTy());
  Value *Begun = callRuntime(B, BMOA_IMPORT(bmoa_blas_begin),
                             {B.getInt32(Known->Number),
                              B.getInt32(Known->IsDouble ? BMOA_TYPE_DOUBLE : BMOA_TYPE_FLOAT),
                              Known->first() ? AddressOf(Call.getArgOperand(0)) : None, Arguments,
                              markOf(*F.getParent(), Callee->getName())});

  moveAfter(Call);
  if (involvesFloats(Call))
    callWithFrame(Call);
  Value *Result = Known->returnsScalar() ? AddressOf(&Call) : None;
  callRuntime(B, BMOA_IMPORT(bmoa_blas_end), {siteOf(externalName(Call)), Begun, Result});
  if (Known->returnsScalar())
    loadShadow(&Call, Result);
  Call.removeFnAttr(Attribute::Memory);
  return true;
}

} // namespace bmoa
