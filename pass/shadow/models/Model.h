// A model says what a call computes, in operations that have shadow rules. It is written once and
// serves both lowerings.
#pragma once

#include "shadow/Numbers.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/NoFolder.h"

namespace bmoa {

/// A scalar or vector whose operators emit instructions.
struct Real {
  llvm::IRBuilderBase &B;
  llvm::Value *V;

  operator llvm::Value *() const { return V; }
  llvm::Type *type() const { return V->getType(); }
  Real with(llvm::Value *Other) const { return {B, Other}; }
  Real constant(double X) const { return with(llvm::ConstantFP::get(type(), X)); }
  Real operator-() const { return with(B.CreateFNeg(V)); }
  Real operator+(Real Y) const { return with(B.CreateFAdd(V, Y)); }
  Real operator-(Real Y) const { return with(B.CreateFSub(V, Y)); }
  Real operator*(Real Y) const { return with(B.CreateFMul(V, Y)); }
  Real operator/(Real Y) const { return with(B.CreateFDiv(V, Y)); }
  Real lane(unsigned Lane) const { return with(laneOf(B, V, Lane)); }
  Real apply(BmoaMath Function) const { return apply(Function, *this); }
  Real apply(BmoaMath Function, Real Y) const;
  /// This where the condition holds.
  Real when(llvm::Value *Condition, Real Otherwise) const {
    return with(B.CreateSelect(Condition, V, Otherwise));
  }
  /// Like fmin or fmax, but NaN if either is.
  Real extreme(BmoaMath Function, Real Y) const;
  llvm::Value *toInteger(llvm::Type *Integer, bool Signed = true) const;
};

/// The call that is being modelled, and a builder just behind it.
struct Modelled {
  explicit Modelled(llvm::CallInst &Call);

  Real operator[](unsigned Argument) { return {B, Call.getArgOperand(Argument)}; }
  llvm::Type *type() const { return Call.getType(); }
  uint64_t immediate(unsigned Argument) const;
  /// For a model that rounds otherwise than the call does: `Native`, which is the call's result or
  /// a part of it, with the model's shadow.
  llvm::Value *keepNative(llvm::Value *Native, Real Model);
  /// Reads or writes only the lanes of `Mask`, at the addresses that `Address` gives.
  llvm::Value *loadLanes(llvm::Value *Mask, llvm::Value *Otherwise,
                         llvm::function_ref<llvm::Value *(unsigned)> Address);
  llvm::Value *storeLanes(llvm::Value *Mask, llvm::Value *Vector,
                          llvm::function_ref<llvm::Value *(unsigned)> Address);

  llvm::CallInst &Call;
  llvm::IRBuilder<llvm::NoFolder> B;
};

/// Returns what replaces the call; anything but null for a call without a result.
using Model = llvm::Value *(*)(Modelled &);

/// Each gives null for a call that it does not know.
Model findRealModel(const llvm::CallBase &Call);
Model findComplexModel(const llvm::CallBase &Call);
Model findAssemblyModel(const llvm::CallBase &Call);
Model findX86Model(const llvm::CallBase &Call);
Model findNeonModel(const llvm::CallBase &Call);

/// The entry of a table whose `Name` lists `Wanted` among its words.
template <typename Entry, size_t Size>
const Entry *findEntry(const Entry (&Table)[Size], llvm::StringRef Wanted) {
  for (const Entry &Candidate : Table)
    if (llvm::is_contained(llvm::split(Candidate.Name, ' '), Wanted))
      return &Candidate;
  return nullptr;
}

struct NamedModel {
  llvm::StringRef Name;
  Model Emit;
};

} // namespace bmoa
