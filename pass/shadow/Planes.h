// Loads and stores in the planes of shadow memory, written so that LLVM can treat them
// as it treats the program's own: hoist them, and vectorize the loops that they are in.
#pragma once

#include "shadow/Runtime.h"

namespace bmoa {

class Planes {
public:
  enum Plane { Tags, High, Low, Extra, Count };

  Planes(llvm::Function &F, llvm::IRBuilderBase &B);

  llvm::Value *load(Plane In, llvm::Type *T, llvm::Value *Address);
  void store(Plane In, llvm::Value *V, llvm::Value *Address);
  /// Tells LLVM that an access of the program touches no plane.
  void separate(llvm::Instruction &Access);

private:
  llvm::Value *addressIn(Plane In, llvm::Value *Address);
  llvm::Value *mirror(llvm::Value *Address);
  llvm::Value *mirrorPhi(llvm::PHINode &Phi);
  void moveAfter(llvm::Value *V);
  void annotate(llvm::Instruction &Access, Plane In);

  llvm::Function &F;
  llvm::IRBuilderBase &B;
  llvm::SmallVector<llvm::Metadata *, Count> Scopes;
  llvm::Value *Base = nullptr, *Mask = nullptr, *Offsets[Count] = {};
  llvm::DenseMap<llvm::Value *, llvm::Value *> Mirrors;
};

} // namespace bmoa
