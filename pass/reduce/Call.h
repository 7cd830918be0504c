// A recorded call, as runtime/abi/dry.h describes it, and its memory as global variables.
#pragma once

#include "abi/dry.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Alignment.h"
#include "llvm/Support/Error.h"

#include <map>
#include <vector>

namespace llvm {
class Constant;
class GlobalVariable;
class Module;
class Type;
class Value;
} // namespace llvm

namespace bmoa {

struct Call {
  static llvm::Expected<Call> read(llvm::StringRef Path);
  bool holdsResult(const llvm::Value &Pointer, const llvm::Module &M) const;

  struct Range {
    uint64_t Start, End;
  };
  struct Input {
    BmoaType Kind;
    std::string Bytes;
  };

  std::string Piece, Symbol;
  llvm::StringMap<std::string> Values; ///< the bytes of each argument and instruction
  llvm::StringMap<Range> Globals;
  std::map<uint64_t, Range> Spans;  ///< by their base
  std::map<uint64_t, Input> Inputs; ///< by their address
  uint64_t ResultAddress;           ///< or 0 if it is returned
  BmoaField Result;
};

llvm::Type *scalarType(llvm::Module &M, BmoaType Kind, unsigned Size);

/// Defines a variable for each object that a call needs, with only the bytes that it has read.
class Memory {
public:
  /// Gives the module's declared variables their content.
  Memory(llvm::Module &M, const Call &Recorded);

  /// An object that has no name yet gets this one. Null if the call knows no such address.
  llvm::Constant *pointerTo(uint64_t Address, llvm::StringRef Name);
  /// The value of these bytes. Null if they do not fit the type.
  llvm::Constant *constantOf(llvm::Type *T, llvm::StringRef Bytes, llvm::StringRef Name);

private:
  struct Object {
    Call::Range Range;
    llvm::GlobalVariable *Variable = nullptr; ///< a declaration until it is needed
  };
  void findObjects();
  Object *objectAt(uint64_t Address);
  llvm::Type *typeOf(const Call::Input &Input) const;
  void define(Object &Wanted, llvm::StringRef Name);

  llvm::Module &M;
  const Call &Recorded;
  llvm::Align Alignment;
  std::vector<Object> Objects; ///< the named ones come first
};

} // namespace bmoa
