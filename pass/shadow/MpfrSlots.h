// Room for a function's MPFR numbers, whose size is known only when the program starts.
#pragma once

#include "shadow/Runtime.h"

#include "llvm/ADT/SetVector.h"

namespace llvm {
class LoopInfo;
} // namespace llvm

namespace bmoa {

class MpfrSlots {
public:
  explicit MpfrSlots(llvm::Function &F) : F(F) {}

  /// Stands for the address of a number until allocate().
  llvm::Value *create();
  /// `Phis` merge addresses of numbers.
  void allocate(llvm::ArrayRef<llvm::PHINode *> Phis, const llvm::LoopInfo &Loops);

private:
  void copyAcrossBackEdges(llvm::ArrayRef<llvm::PHINode *> Phis, const llvm::LoopInfo &Loops);
  void copyIntoOwnSlots(llvm::ArrayRef<llvm::PHINode *> Phis);
  void findShortLived();
  void shareShortLived(llvm::BasicBlock &Block, llvm::SmallVectorImpl<llvm::Value *> &Free);
  void readInPlace(llvm::BasicBlock &Block);

  llvm::Function &F;
  llvm::SetVector<llvm::Instruction *> Slots;
  /// The slots of phis.
  llvm::DenseSet<llvm::Value *> Carried;
  /// For a slot that only the calls of one block use, the last of them.
  llvm::DenseMap<llvm::Value *, llvm::Instruction *> LastUse;
};

} // namespace bmoa
