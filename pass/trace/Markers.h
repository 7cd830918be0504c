// Calls that stand for the trace's code until functions have been inlined and loops simplified.
// The optimizer keeps their order, and cannot see through their results.
#pragma once

#include "trace/Points.h"

namespace bmoa {

enum class Role : uint8_t {
  Enter, ///< a function; it returns the depth of the calls
  Leave,
  Call, ///< before one; its operands are the pointers
  Count ///< an execution; it returns the result that the program is to use
};

class Marker {
public:
  static std::optional<Marker> at(llvm::Instruction &I);

  Role role() const { return static_cast<Role>(constant(RoleIndex)); }
  /// The place of its site among the module's keys.
  unsigned number() const { return constant(NumberIndex); }
  BmoaSiteKind kind() const { return static_cast<BmoaSiteKind>(constant(KindIndex)); }
  bool isUnsigned() const { return constant(UnsignedIndex); }
  /// Whether any code for the operation gives the same bits, and the runtime need not see it.
  bool isPlain() const { return constant(PlainIndex); }
  llvm::Value *depth() const { return Call->getArgOperand(DepthIndex); }
  /// May be null.
  llvm::Value *result() const {
    return role() == Role::Count && !Call->getType()->isVoidTy() ? Call->getArgOperand(ValuesIndex)
                                                                 : nullptr;
  }
  auto operands() const { return llvm::drop_begin(Call->args(), ValuesIndex + (result() ? 1 : 0)); }

  llvm::CallInst *Call;

private:
  enum : uint8_t {
    RoleIndex,
    NumberIndex,
    KindIndex,
    UnsignedIndex,
    PlainIndex,
    DepthIndex,
    ValuesIndex
  };
  explicit Marker(llvm::CallInst *Call) : Call(Call) {}
  unsigned constant(unsigned Index) const {
    return llvm::cast<llvm::ConstantInt>(Call->getArgOperand(Index))->getZExtValue();
  }
};

llvm::SmallVector<Marker> markersOf(llvm::BasicBlock &Block);

/// Unless `Replaces`, the program uses its own results whatever the runtime says, so the optimizer
/// still sees through them.
void markFunction(llvm::Function &F, llvm::ArrayRef<Point> Points,
                  llvm::function_ref<unsigned(const Point &)> NumberOf, bool Replaces);

} // namespace bmoa
