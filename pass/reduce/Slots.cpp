// How a piece's values lie in bytes, for the runtime.
#include "Types.h"
#include "reduce/Reduce.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace bmoa {
namespace {

/// More elements than this make no small test, and a call of such a piece is not repeated exactly.
constexpr unsigned MaxElements = 1024;

// NOLINTNEXTLINE(misc-no-recursion): as deep as the type
void addScalars(const Scalar &Whole, const DataLayout &Layout, std::vector<Scalar> &Scalars) {
  auto Add = [&](unsigned Index, Type *Part, uint64_t Offset) {
    Scalar Inner{Part, Whole.Offset + Offset, Whole.Path};
    Inner.Path.push_back(Index);
    addScalars(Inner, Layout, Scalars);
  };
  auto *Vector = dyn_cast<FixedVectorType>(Whole.Ty);
  if (auto *Struct = dyn_cast<StructType>(Whole.Ty)) {
    for (auto [Index, Member] : enumerate(Struct->elements()))
      Add(Index, Member, Layout.getStructLayout(Struct)->getElementOffset(Index));
  } else if (Vector || Whole.Ty->isArrayTy()) {
    Type *Element = Whole.Ty->getContainedType(0);
    uint64_t Count = Vector ? Vector->getNumElements() : Whole.Ty->getArrayNumElements();
    for (unsigned I = 0; I < std::min<uint64_t>(Count, MaxElements); ++I)
      if (!Vector || Layout.typeSizeEqualsStoreSize(Element))
        Add(I, Element, I * Layout.getTypeAllocSize(Element));
  } else if (Whole.Ty->isSized() && Layout.getTypeStoreSize(Whole.Ty) <= 16) {
    Scalars.push_back(Whole);
  }
}

} // namespace

Slots::Slots(Function &F) {
  const DataLayout &Layout = F.getDataLayout();
  // No argument is at offset 0, which means none.
  End = F.getReturnType()->isSized() ? Layout.getTypeAllocSize(F.getReturnType()) + 1 : 1;
  auto Add = [&](Value &V) {
    Offsets.emplace_back(&V, End);
    End += Layout.getTypeStoreSize(V.getType());
  };
  for_each(F.args(), Add);
  ArgumentsEnd = End;
  for (Instruction &I : instructions(F))
    if (I.getType()->isSized())
      Add(I);
}

std::vector<Scalar> scalarsOf(Type *T, const Module &M) {
  std::vector<Scalar> Scalars;
  addScalars({T, 0, {}}, M.getDataLayout(), Scalars);
  return Scalars;
}

Value *extractScalar(IRBuilderBase &Builder, Value *Whole, uint64_t Offset) {
  for (const Scalar &Part : scalarsOf(Whole->getType(), *Builder.GetInsertBlock()->getModule())) {
    if (Part.Offset != Offset && !Part.Path.empty())
      continue;
    for (unsigned Index : Part.Path)
      Whole = Whole->getType()->isVectorTy() ? Builder.CreateExtractElement(Whole, Index, "lane")
                                             : Builder.CreateExtractValue(Whole, Index, "member");
    return Whole;
  }
  return nullptr;
}

Constant *fieldsOf(const std::vector<Scalar> &Scalars, Module &M) {
  SmallVector<uint32_t> Words;
  for (const Scalar &Part : Scalars) {
    BmoaType Kind = floatingType(Part.Ty);
    Words.append({uint32_t(Part.Offset), uint32_t(M.getDataLayout().getTypeStoreSize(Part.Ty)),
                  Kind || Part.Ty->isPointerTy() ? Kind : BMOA_TYPE_SIGNED});
  }
  Words.append(3, 0);
  Constant *Table = ConstantDataArray::get(M.getContext(), Words);
  return new GlobalVariable(M, Table->getType(), true, GlobalValue::PrivateLinkage, Table,
                            "bmoa.fields");
}

void copyProcessor(const Function &From, Function &To) {
  for (const char *Key : {"target-cpu", "target-features", "min-legal-vector-width"})
    if (From.hasFnAttribute(Key))
      To.addFnAttr(From.getFnAttribute(Key));
}

Function *newThunk(Function &Like, const Twine &Name) {
  LLVMContext &Context = Like.getContext();
  auto *Signature =
      FunctionType::get(Type::getVoidTy(Context), PointerType::get(Context, 0), false);
  Function *Thunk =
      Function::Create(Signature, GlobalValue::ExternalLinkage, Name, Like.getParent());
  copyProcessor(Like, *Thunk);
  return Thunk;
}

Function *makeThunk(Function &F, const Twine &Name) {
  Function *Thunk = newThunk(F, Name);
  IRBuilder<> Builder(BasicBlock::Create(F.getContext(), "", Thunk));
  Value *Bytes = Thunk->getArg(0);
  SmallVector<Value *> Arguments;
  for (auto [Held, Offset] : Slots(F).Offsets)
    if (isa<Argument>(Held))
      Arguments.push_back(Builder.CreateAlignedLoad(
          Held->getType(), Builder.CreatePtrAdd(Bytes, Builder.getInt64(Offset)), Align()));
  CallInst *Call = Builder.CreateCall(&F, Arguments);
  Call->setIsNoInline();
  if (!Call->getType()->isVoidTy())
    Builder.CreateAlignedStore(Call, Bytes, Align());
  Builder.CreateRetVoid();
  return Thunk;
}

} // namespace bmoa
