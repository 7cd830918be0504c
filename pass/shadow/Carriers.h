// Finds the values that may hold floating-point values without being numbers themselves: structs,
// integers made by the ABI, by memcpy or by type punning, and vectors viewed with other lanes.
//
// A carrier has no shadow in registers. It gets a local variable instead, whose shadow memory says
// at run time what is inside.
#pragma once

#include "shadow/Numbers.h"

#include "llvm/ADT/DenseSet.h"

namespace bmoa {

class Carriers {
public:
  explicit Carriers(llvm::ArrayRef<llvm::Function *> Functions);

  bool contains(const llvm::Value *V) const { return Found.contains(V); }
  bool returnsCarrier(const llvm::Function &F) const { return Returning.contains(&F); }
  /// Whether the callee takes shadows from this argument, if it is an integer.
  bool passes(const llvm::CallBase &Call, unsigned Argument) const;
  /// The callee, if it is certain to be instrumented and to agree with the call on types.
  const llvm::Function *knownCallee(const llvm::CallBase &Call) const;

private:
  using Values = llvm::DenseSet<const llvm::Value *>;
  struct Demand;

  void analyze(const llvm::Function &F);
  Demand demandIn(const llvm::Function &F) const;
  bool isSure(const llvm::Value &Source, const Demand &Wanted) const;
  void spread(const llvm::Value &Source, bool Sure, const Demand &Wanted);
  void addReshaped(const llvm::Instruction &Cast);
  bool mayReturnCarrier(const llvm::CallBase &Call) const;

  Values Instrumented, Found, Returning, Punning;
};

/// Whether type-based alias information says that the access is to an integer or a pointer.
bool accessesInteger(const llvm::Instruction &Access);
/// Whether the user's result is made of the operand's bytes.
bool movesBytes(const llvm::Use &Operand);

} // namespace bmoa
