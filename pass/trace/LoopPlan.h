// Which loops can run in batches, and which of their blocks.
#pragma once

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/Function.h"

namespace bmoa {

struct LoopPlan {
  llvm::BasicBlock *Preheader, *Header, *Latch;
  llvm::SetVector<llvm::BasicBlock *> Copied;
  llvm::MapVector<unsigned, unsigned> Counts;      ///< for each site, its markers in those blocks
  llvm::SmallPtrSet<llvm::BasicBlock *, 4> Steady; ///< those that each iteration of a batch passes
  bool NeedsFrames = false;
  llvm::Value *Backedges = nullptr; ///< how many the loop takes, if that is known before it
};

/// Whether it can run in a copy that the runtime does not see.
bool canCopy(llvm::Instruction &I);

/// Gives each loop a preheader, which computes `Backedges`.
std::vector<LoopPlan> planLoops(llvm::Function &F);

} // namespace bmoa
