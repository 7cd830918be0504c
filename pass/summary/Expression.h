// Floating-point instructions as the operators of a formula, and formulas as text.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

namespace llvm {
class Constant;
class Instruction;
class Type;
class Value;
} // namespace llvm

namespace bmoa {

struct Operation {
  enum Form { Add, Subtract, Multiply, Divide, Negate, Compare, Classify, Select, Convert, Call };
  Form Kind = Call;
  /// The operator, the type converted to, or the function under its name in libm for double.
  std::string Name;
  /// The predicate of a comparison, or the classes that Classify tests for.
  unsigned Detail = 0;

  /// Whether the first two operands can trade places.
  bool commutes() const;
  bool isCall(llvm::StringRef Function) const { return Kind == Call && Name == Function; }
  bool operator==(const Operation &Other) const {
    return Kind == Other.Kind && Name == Other.Name && Detail == Other.Detail;
  }
};

using Operands = llvm::SmallVector<const llvm::Value *, 3>;

/// What the instruction computes and from what, unless it only moves values or makes an integer.
std::optional<Operation> operationOf(const llvm::Instruction &I, Operands &Inputs);
Operation comparison(unsigned Predicate);

/// A piece of a formula, which knows when it needs parentheses.
struct Formula {
  enum Binding { Choice, Comparison, Sum, Product, Prefix, Atom };
  std::string Text;
  Binding Strength = Atom;
};

/// Parentheses show every grouping that affects rounding, as in `(a + b) + c`.
Formula format(const Operation &Op, llvm::ArrayRef<Formula> Inputs);

enum class Digits { Six, Exact };
Formula format(const llvm::Constant &Value, Digits Precision);
std::string typeName(const llvm::Type &Type);

} // namespace bmoa
