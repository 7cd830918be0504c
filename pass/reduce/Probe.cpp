// Hands each execution of a piece to the runtime, as a BmoaPiece and its arguments.
#include "Pipeline.h"
#include "abi/dry.h"
#include "reduce/Reduce.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace bmoa {
namespace {

using Globals = SetVector<GlobalVariable *>;

// NOLINTNEXTLINE(misc-no-recursion): as deep as the constant
void addGlobals(Value &V, Globals &Found) {
  if (auto *Variable = dyn_cast<GlobalVariable>(&V))
    Found.insert(Variable);
  else if (isa<ConstantExpr, ConstantAggregate>(V))
    for (Value *Part : cast<User>(V).operands())
      addGlobals(*Part, Found);
}

/// A test's are all that it has.
Globals globalsOf(const Probe &Wanted) {
  Globals Found;
  for (GlobalVariable &Variable : Wanted.Body->getParent()->globals())
    if (Wanted.Result && !Variable.getName().starts_with("bmoa."))
      Found.insert(&Variable);
  for (Instruction &I : instructions(*Wanted.Body))
    for (Value *Operand : I.operands())
      addGlobals(*Operand, Found);
  return Found;
}

Constant *addVariable(Module &M, Constant *Content) {
  auto *Variable = new GlobalVariable(M, Content->getType(), false, GlobalValue::PrivateLinkage,
                                      Content, "bmoa.piece");
  Variable->setAlignment(Align(alignof(BmoaPiece)));
  return Variable;
}

Constant *describe(const Probe &Wanted, const Slots &Layout, json::Object Description) {
  Function &Body = *Wanted.Body;
  Module &M = *Body.getParent();
  IRBuilder<> Builder(M.getContext());
  Constant *Null = ConstantPointerNull::get(Builder.getPtrTy());
  SmallVector<Constant *> Extents;
  json::Array Names;
  for (GlobalVariable *Variable : globalsOf(Wanted)) {
    Type *Held = Variable->getValueType();
    uint64_t Size = Held->isSized() ? M.getDataLayout().getTypeAllocSize(Held).getFixedValue() : 0;
    Extents.append({Variable, Builder.getInt64(Size)});
    StringRef Name = Variable->getName();
    Name.consume_back(SharedSuffix);
    Names.push_back(validUTF8(Name));
  }
  Extents.push_back(Null);
  json::Object Places;
  for (auto [Held, Offset] : Layout.Offsets)
    Places[validUTF8(Held->getName())] =
        json::Array{Offset, M.getDataLayout().getTypeStoreSize(Held->getType()).getFixedValue()};
  bool CountsTrips = Description.getString("kind") == "trips";
  Description["globals"] = std::move(Names);
  Description["slots"] = std::move(Places);
  Description["name"] = validUTF8(Body.getName());
  Description["instructions"] = Body.getInstructionCount();
  std::string Text = formatv("{0}", json::Value(std::move(Description)));

  SmallVector<Constant *> Words{Builder.getInt64(0), Null,
                                addVariable(M, ConstantDataArray::getString(M.getContext(), Text)),
                                makeDryRun(Body)};
  for (unsigned Variant = 0; Variant < BMOA_VARIANTS; ++Variant)
    Words.push_back(Wanted.Result ? Null : newThunk(Body, variantName(Body.getName(), Variant)));
  Words.append({addVariable(M, ConstantStruct::getAnon(Extents)),
                fieldsOf(scalarsOf(Body.getReturnType(), M), M),
                Builder.getInt64(Layout.ArgumentsEnd), Builder.getInt64(Layout.End),
                Builder.getInt64(CountsTrips ? Layout.Offsets[Body.arg_size() - 1].second : 0),
                Wanted.ResultAddress ? Wanted.ResultAddress : Null,
                Wanted.Result ? fieldsOf({*Wanted.Result}, M) : Null});
  assert(Words.size() * sizeof(uint64_t) == sizeof(BmoaPiece));
  return addVariable(M, ConstantStruct::getAnon(Words));
}

} // namespace

std::string variantName(StringRef Piece, unsigned Variant) {
  return (Piece + ".variant." + Twine(Variant)).str();
}

void addProbe(const Probe &Wanted, json::Object Description) {
  Slots Layout(*Wanted.Body);
  Constant *Descriptor = describe(Wanted, Layout, std::move(Description));
  BasicBlock &Entry = Wanted.Before->getFunction()->getEntryBlock();
  IRBuilder<> Builder(&Entry, Entry.begin());
  Value *Bytes = Builder.CreateAlloca(ArrayType::get(Builder.getInt8Ty(), Layout.ArgumentsEnd));

  Builder.SetInsertPoint(Wanted.Before);
  Value *Left =
      Builder.CreateSub(Builder.CreateLoad(Builder.getInt64Ty(), Descriptor), Builder.getInt64(1));
  Builder.CreateStore(Left, Descriptor);
  Builder.SetInsertPoint(
      SplitBlockAndInsertIfThen(Builder.CreateIsNeg(Left), Wanted.Before->getIterator(), false));
  for (auto [Input, Slot] : zip(Wanted.Inputs, Layout.Offsets))
    Builder.CreateAlignedStore(Input, Builder.CreatePtrAdd(Bytes, Builder.getInt64(Slot.second)),
                               Align());
  FunctionCallee Enter = Entry.getModule()->getOrInsertFunction(
      "bmoa_dry_enter", Builder.getVoidTy(), Builder.getPtrTy(), Builder.getPtrTy());
  Builder.CreateCall(Enter, {Descriptor, Bytes})->setDoesNotThrow();
}

} // namespace bmoa
