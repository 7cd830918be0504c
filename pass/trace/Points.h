// The points of a function at which a trace looks, and the keys that name them in every build.
#pragma once

#include "abi/trace.h"
#include "trace/Packing.h"

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/Support/JSON.h"

namespace bmoa {

struct Point {
  BmoaSiteKind Kind;
  llvm::Instruction *At;
  std::string Operation;
  /// For a move, the value that is passed on. It is both the operand and the result.
  llvm::Use *Moved = nullptr;
  bool HasResult = false;
  llvm::SmallVector<llvm::Use *, 3> Operands, Pointers;
  uint64_t Key = 0;

  /// May be null.
  llvm::Value *result() const { return Moved ? Moved->get() : HasResult ? At : nullptr; }
  /// Whether its integers are.
  bool isUnsigned() const {
    return llvm::isa<llvm::FPToUIInst, llvm::UIToFPInst, llvm::FCmpInst>(At);
  }
};

using Functions = llvm::SmallPtrSet<const llvm::Function *, 32>;

/// The module's functions that may run a traced operation, themselves or through calls.
Functions functionsToTrace(const llvm::Module &M);
/// In the order of execution within each instruction.
std::vector<Point> findPoints(llvm::Function &F, const Functions &Traced);
llvm::json::Value describePoint(const Point &P);

} // namespace bmoa
