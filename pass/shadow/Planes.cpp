#include "shadow/Planes.h"

#include "llvm/IR/MDBuilder.h"

using namespace llvm;

namespace bmoa {

Planes::Planes(Function &F, IRBuilderBase &B) : F(F), B(B) {
  MDBuilder Builder(F.getContext());
  MDNode *Domain = Builder.createAliasScopeDomain("bmoa");
  for (StringRef Name : {"tags", "high", "low", "extra"})
    Scopes.push_back(Builder.createAliasScope(Name, Domain));
}

void Planes::moveAfter(Value *V) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I || I->getParent()->isEntryBlock())
    return B.SetInsertPoint(F.getEntryBlock().getTerminator());
  // No one place follows an `asm goto`, so its results are masked where they are used.
  if (std::optional<BasicBlock::iterator> After = I->getInsertionPointAfterDef())
    B.SetInsertPoint(*After);
}

Value *Planes::mirrorPhi(PHINode &Phi) {
  B.SetInsertPoint(&Phi);
  PHINode *Mirror = B.CreatePHI(Phi.getType(), Phi.getNumIncomingValues());
  Mirrors[&Phi] = Mirror;
  for (BasicBlock *From : Phi.blocks())
    Mirror->addIncoming(mirror(Phi.getIncomingValueForBlock(From)), From);
  return Mirror;
}

/// The address in the first plane. Masking hides how an address advances, so only the pointer that
/// it is derived from is masked, and the program's own steps are repeated from there.
Value *Planes::mirror(Value *Address) {
  if (Value *Known = Mirrors.lookup(Address))
    return Known;
  IRBuilderBase::InsertPointGuard Guard(B);
  auto *Phi = dyn_cast<PHINode>(Address);
  // Phis without operands are the instrumentation's own, still being built.
  if (Phi && Phi->getNumIncomingValues() && none_of(Phi->incoming_values(), IsaPred<CallBrInst>))
    return mirrorPhi(*Phi);

  Value *Mirror = nullptr;
  auto *Step = dyn_cast<GEPOperator>(Address);
  if (Step && !isa<ConstantPointerNull, CallBrInst>(Step->getPointerOperand())) {
    Value *Origin = mirror(Step->getPointerOperand());
    if (Value *Known = Mirrors.lookup(Address)) // through a phi's back edge
      return Known;
    moveAfter(Address);
    Mirror = B.CreateGEP(Step->getSourceElementType(), Origin,
                         SmallVector<Value *>(Step->indices()), "", Step->getNoWrapFlags());
  } else {
    moveAfter(Address);
    Value *InWindow = B.CreateAnd(B.CreatePtrToInt(Address, B.getInt64Ty()), Mask);
    Mirror = B.CreateIntToPtr(B.CreateAdd(InWindow, Base), B.getPtrTy());
  }
  if (!isa<CallBrInst>(Address))
    Mirrors[Address] = Mirror;
  return Mirror;
}

Value *Planes::addressIn(Plane In, Value *Address) {
  if (!Base) {
    IRBuilder<> Entry(F.getEntryBlock().getTerminator());
    Base = loadSetting(Entry, "bmoa_wide_planes", offsetof(BmoaPlanes, base));
    Mask = loadSetting(Entry, "bmoa_wide_planes", offsetof(BmoaPlanes, mask));
    Offsets[High] = loadSetting(Entry, "bmoa_wide_planes", offsetof(BmoaPlanes, stride));
    Offsets[Low] = Entry.CreateShl(Offsets[High], 1);
    Offsets[Extra] = Entry.CreateAdd(Offsets[High], Offsets[Low]);
  }
  // Addresses within globals are many, and each would hold a register from the entry on.
  APInt Bytes(64, 0);
  if (isa<Constant>(Address))
    Address =
        Address->stripAndAccumulateConstantOffsets(F.getParent()->getDataLayout(), Bytes, true);
  Value *Start =
      In == Tags ? mirror(Address) : B.CreateInBoundsPtrAdd(mirror(Address), Offsets[In]);
  return Bytes.isZero() ? Start : B.CreatePtrAdd(Start, B.getInt(Bytes));
}

void Planes::annotate(Instruction &Access, Plane In) {
  SmallVector<Metadata *, Count> Others(Scopes);
  Others.erase(Others.begin() + In);
  Access.setMetadata(LLVMContext::MD_alias_scope, MDNode::get(F.getContext(), Scopes[In]));
  Access.setMetadata(LLVMContext::MD_noalias, MDNode::get(F.getContext(), Others));
}

void Planes::separate(Instruction &Access) {
  Access.setMetadata(LLVMContext::MD_noalias,
                     MDNode::concatenate(Access.getMetadata(LLVMContext::MD_noalias),
                                         MDNode::get(F.getContext(), Scopes)));
}

Value *Planes::load(Plane In, Type *T, Value *Address) {
  LoadInst *Load = B.CreateAlignedLoad(T, addressIn(In, Address), Align(1));
  annotate(*Load, In);
  return Load;
}

void Planes::store(Plane In, Value *V, Value *Address) {
  annotate(*B.CreateAlignedStore(V, addressIn(In, Address), Align(1)), In);
}

} // namespace bmoa
