// Values as plain bits that are the same on every target, however it passes them.
#pragma once

#include "abi/abi.h"

#include "llvm/IR/IRBuilder.h"

#include <optional>

namespace bmoa {

/// A value is a row of equal lanes. A single integer takes 8 bytes, whatever its type.
struct Shape {
  BmoaType Type;
  unsigned Lanes, LaneBytes;
  unsigned bytes() const { return Lanes * LaneBytes; }
};

/// Nothing for a type that is not traced.
std::optional<Shape> shapeOf(llvm::Type *T, bool IsUnsigned);
/// One integer that holds all lanes.
llvm::Value *pack(llvm::IRBuilder<> &Builder, llvm::Value *V, bool IsUnsigned);
llvm::Value *unpack(llvm::IRBuilder<> &Builder, llvm::Value *Bits, llvm::Type *T);

} // namespace bmoa
