// Gives each value of one function its shadow. The rules are the same for every lowering:
//
//   Instrumenter.cpp   the walk, phis, and operations without a rule
//   Arithmetic.cpp     operations on numbers, and the decisions that follow their shadows
//   Casts.cpp          casts to a shorter type, which may be meant to round
//   Bytes.cpp          operations on carriers
//   Memory.cpp         loads, stores, atomics, and library functions that write memory
//   Calls.cpp          arguments and results
//   Blas.cpp           calls of BLAS
#pragma once

#include "shadow/Carriers.h"
#include "shadow/Library.h"
#include "shadow/Lowering.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"

namespace bmoa {

/// One value, or two loads of one variable.
bool isSameValue(llvm::Value *X, llvm::Value *Y);
/// The uses of the value, also after a trip through a volatile variable.
llvm::SmallVector<const llvm::Use *> usesOf(llvm::Instruction &I);

/// Lets other modules know which routines of BLAS have shadows of their own.
void markOwnBlas(llvm::Module &M);

class Instrumenter {
public:
  Instrumenter(llvm::Function &F, Runtime &Tables, const Carriers &Analysis, MakeLowering *Make);
  void run();

private:
  using Value = llvm::Value;
  using Instruction = llvm::Instruction;

  // Instrumenter.cpp
  void instrument(Instruction &I);
  void moveAfter(Instruction &I);
  Shadow shadowOf(Value *Number);
  void setShadow(Value *Number, Shadow X);
  void startPhis(llvm::BasicBlock &Block);
  void finishPhi(llvm::PHINode &Phi, llvm::ArrayRef<Value *> Parts);
  void unhandled(Instruction &I);
  /// Readies an operand whose user may take it where shadows do not follow: see BmoaSettings.
  void leak(llvm::Use &Operand);
  /// A word of BmoaSettings.
  Value *setting(unsigned Offset);
  /// Makes a call that was just emitted depend on a condition that is rarely true.
  void onlyIf(Value *Condition, llvm::CallInst *Call);
  void reportAfterLoops();
  void guardRareCalls();
  llvm::Constant *siteOf(const llvm::Twine &Operation) {
    return Tables.site(bmoa::siteOf(*Current), Operation);
  }
  uint64_t sizeOf(llvm::Type *T) const { return Layout.getTypeStoreSize(T).getFixedValue(); }
  Value *offset(Value *Address, int64_t Bytes);

  // Arithmetic.cpp
  bool instrumentNumbers(Instruction &I);
  bool instrumentMath(llvm::CallBase &Call);
  bool instrumentCast(llvm::CastInst &Cast);
  Shadow sum(Instruction &I, unsigned Opcode, const Shadow &X, const Shadow &Y);
  void followShadow(Instruction &Decision, llvm::function_ref<Value *(Value *)> Decide);
  void reportIfDifferent(Value *Native, Value *Followed);

  // Casts.cpp
  Shadow narrow(llvm::CastInst &Cast);

  // Bytes.cpp
  /// The address of a copy of the value, with its shadows.
  Value *slotOf(Value *V);
  Value *newSlot(Value *V);
  void moveBytes(Instruction &I);
  void moveLanes(Instruction &I, Value *Slot);
  void resizeLanes(Instruction &I, Value *Slot);
  Value *laneAddress(Value *Slot, llvm::Type *Vector, Value *Index);
  Value *memberAddress(Value *Slot, llvm::Type *Aggregate, llvm::ArrayRef<unsigned> Indices);
  void followSigns(Instruction &I);

  // Memory.cpp
  void loadShadow(Value *V, Value *Address);
  void storeShadow(Value *V, Value *Address);
  void instrumentLoad(llvm::LoadInst &Load);
  void instrumentStore(llvm::StoreInst &Store);
  void instrumentUpdate(llvm::AtomicRMWInst &Update);
  void instrumentExchange(llvm::AtomicCmpXchgInst &Exchange);
  void lockAround(Instruction &Atomic);
  void instrumentArrayCall(llvm::CallBase &Call, const LibraryFunction &Entry);
  bool instrumentLibraryCall(llvm::CallBase &Call);

  // Blas.cpp
  bool instrumentBlasCall(llvm::CallBase &Call);

  // Calls.cpp
  void instrumentEntry();
  void instrumentReturn(llvm::ReturnInst &Return);
  void instrumentCall(llvm::CallBase &Call);
  void instrumentIntrinsic(llvm::CallBase &Call);
  void callWithFrame(llvm::CallBase &Call);
  bool isPassed(const llvm::CallBase &Call, unsigned Argument) const;

  llvm::Function &F;
  Runtime &Tables;
  const Carriers &Analysis;
  const llvm::DataLayout &Layout;
  llvm::DominatorTree Dominators;
  llvm::LoopInfo Loops;
  llvm::IRBuilder<> B;
  std::unique_ptr<Lowering> Lower;

  Instruction *Current = nullptr;
  llvm::DenseMap<Value *, Shadow> Shadows;
  llvm::DenseMap<Value *, Value *> Slots;
  /// The program's phis, each with the phis that merge its shadows or its slots.
  llvm::SmallVector<std::pair<llvm::PHINode *, llvm::SmallVector<Value *, 2>>> Phis;
  llvm::SmallVector<std::pair<Value *, llvm::CallInst *>> RareCalls;
  llvm::SmallVector<llvm::CallBase *> Models;
  /// The caller's frame, or a null pointer; unset if this function needs none.
  Value *Frame = nullptr;
  Value *SavedVariadic = nullptr;
  llvm::SmallDenseMap<unsigned, Value *, 2> Settings;
  llvm::DenseMap<std::pair<int, int>, Value *> FramesForCallees;
};

} // namespace bmoa
