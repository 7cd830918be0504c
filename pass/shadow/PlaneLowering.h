// What `wide` and `blame` share: a shadow's parts are values with the lanes of the native one, and
// in memory they lie in planes, behind a tag.
#pragma once

#include "shadow/Lowering.h"
#include "shadow/Planes.h"

namespace bmoa {

/// Integers of the same width and lanes.
llvm::Type *bitsOf(llvm::Type *T);

class PlaneLowering : public Lowering {
public:
  PlaneLowering(llvm::Function &F, llvm::IRBuilderBase &B, Planes::Plane Last)
      : Lowering(F, B), Memory(F, B), Last(Last) {}

  void copy(llvm::Value *To, llvm::Value *From, llvm::Value *Size) override;
  void clear(llvm::Value *Address, llvm::Value *Size) override;
  void noteAccess(llvm::Instruction &Access) override { Memory.separate(Access); }

  Shadow select(llvm::Value *Condition, const Shadow &X, const Shadow &Y) override;
  Shadow extract(const Shadow &Vector, llvm::Value *Index) override;
  Shadow insert(const Shadow &Vector, const Shadow &Lane, llvm::Value *Index) override;
  Shadow shuffle(const Shadow &X, const Shadow &Y, llvm::ArrayRef<int> Mask) override;

protected:
  /// Whether the tag at that address is the native value's.
  llvm::Value *isIntact(llvm::Value *Address, llvm::Value *Native);
  void storeTag(llvm::Value *Address, llvm::Value *Native);
  Shadow eachPart(llvm::Type *Native, llvm::function_ref<llvm::Value *(unsigned)> Make);

  Planes Memory;

private:
  llvm::Type *inlineType(llvm::Value *Size);

  Planes::Plane Last;
};

} // namespace bmoa
