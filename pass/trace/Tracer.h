// Writes the code that counts, digests and reports the points of one function.
#pragma once

#include "trace/Points.h"

namespace bmoa {

class Tracer {
public:
  /// `Sites` is the module's array of offsets. Unless `Replaces`, the program uses its own results
  /// whatever the runtime says, so the optimizer still sees through them.
  Tracer(llvm::Function &F, llvm::GlobalVariable &Sites, bool Replaces);
  /// `Number` is its place in that array.
  void trace(const Point &P, unsigned Number);

private:
  llvm::Value *field(llvm::Value *Base, size_t Offset);
  llvm::Value *load(llvm::Value *Base, size_t Offset);
  void store(llvm::Value *V, size_t Offset);
  llvm::Value *tallyOf(llvm::Value *Site);
  llvm::Value *digestOf(llvm::Value *Bits);
  llvm::Value *isInvalid(const Point &P);
  void storeAddress(llvm::Value *Pointer, size_t Index);
  void callRuntime(llvm::StringRef Name, llvm::ArrayRef<llvm::Value *> Arguments);
  void pushFrame(llvm::Value *Site);
  void announceCall(const Point &P, llvm::Value *Site);
  llvm::Value *report(const Point &P, llvm::Value *Site, llvm::Value *Bits, llvm::Value *Invalid);
  void count(const Point &P, llvm::Value *Site);

  llvm::IRBuilder<> Builder;
  llvm::GlobalVariable &Sites;
  bool Replaces;
  llvm::Value *Thread, *Depth;
};

} // namespace bmoa
