// The steps with which `bmoa reduce` turns a culprit into a test. Each is a pass for opt:
//
//   bmoa-reduce<cut>        cuts the culprit into pieces, writes them to pieces.bc, and makes the
//                           module try them on the real program's data (see runtime/abi/dry.h)
//   bmoa-reduce<variant=N>  makes of pieces.bc one of the variants that are compared there
//   bmoa-reduce<extract>    keeps of pieces.bc the piece whose call is in call.json
//   bmoa-reduce<main>       adds that call, writes test.ll, and makes the module check the test
//   bmoa-reduce<tidy>, <narrow>, <scalars>, <earlier=N>, <depth=N>, <bare>
//                           simplify the piece; the driver tries whether the fault survives
#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>
#include <vector>

namespace llvm {
class BasicBlock;
class Constant;
class Function;
class Instruction;
class IRBuilderBase;
class Module;
class Twine;
class Type;
class Value;
namespace json {
class Object;
} // namespace json
} // namespace llvm

namespace bmoa {

bool runReduceStep(llvm::Module &M, llvm::StringRef Step);

/// Ends the name of a function's other body, which another front end made.
constexpr llvm::StringLiteral TwinSuffix = ".strict";
/// Ends the name of a static variable while the pieces' objects share it with the program.
constexpr llvm::StringLiteral SharedSuffix = ".bmoa";

// Regions.cpp

struct Culprit {
  llvm::StringRef Symbol;
  std::vector<unsigned> Lines; ///< or none for all
  unsigned CallerLevel;        ///< 0: look at the culprit itself; 1: at its callers; and so on
};

struct Region {
  enum { Whole, Loop, Trips, Statements } Kind; ///< Trips: a loop that runs as often as it is told
  llvm::SmallVector<llvm::BasicBlock *> Blocks; ///< it is entered at the first
  unsigned Line = 0;                            ///< of the culprit's first operation in it
  llvm::BasicBlock *Before = nullptr;           ///< a loop's preheader
  llvm::BasicBlock *Exiting = nullptr;          ///< for Trips: it decides on each trip
};

/// Whether a test could not hold the instruction, as with a call of printf.
bool isOpaque(const llvm::Instruction &I);
/// Inlines into the functions that hold the culprit's code, and returns regions with some of it.
std::vector<Region> findRegions(llvm::Module &M, const Culprit &Wanted);

// Pieces.cpp

struct Piece {
  llvm::Function *Body;
  llvm::SmallVector<llvm::Value *> Inputs; ///< its arguments, as the region's function has them
};

/// Copies the region into a new function. An opaque instruction becomes a trap.
std::optional<Piece> cutOut(const Region &Part, const llvm::Twine &Name);

// Slots.cpp

/// Where a function's result, arguments and instructions are kept, as bytes.
struct Slots {
  explicit Slots(llvm::Function &F);
  std::vector<std::pair<llvm::Value *, uint64_t>> Offsets; ///< the arguments come first
  uint64_t ArgumentsEnd, End;
};

/// Each scalar of a type, with its offset and its indices.
struct Scalar {
  llvm::Type *Ty;
  uint64_t Offset;
  llvm::SmallVector<unsigned, 2> Path;
};
std::vector<Scalar> scalarsOf(llvm::Type *T, const llvm::Module &M);
/// The scalar at this offset of a value, or the value if it is one. Null if there is none.
llvm::Value *extractScalar(llvm::IRBuilderBase &Builder, llvm::Value *Whole, uint64_t Offset);
/// An array of BmoaField.
llvm::Constant *fieldsOf(const std::vector<Scalar> &Scalars, llvm::Module &M);
void copyProcessor(const llvm::Function &From, llvm::Function &To);
/// A BmoaThunk without a body, for the same processor as `Like`.
llvm::Function *newThunk(llvm::Function &Like, const llvm::Twine &Name);
/// A thunk that calls `F`.
llvm::Function *makeThunk(llvm::Function &F, const llvm::Twine &Name);

// DryRun.cpp

/// A thunk that makes the dry run of `F`.
llvm::Function *makeDryRun(llvm::Function &F);

// Probe.cpp

struct Probe {
  llvm::Function *Body;
  llvm::Instruction *Before;
  llvm::SmallVector<llvm::Value *> Inputs;
  /// In a test, its result. Otherwise the variants are compared.
  llvm::Constant *ResultAddress = nullptr;
  std::optional<Scalar> Result = std::nullopt;
};

std::string variantName(llvm::StringRef Piece, unsigned Variant);
/// Tells the runtime of each execution. The description gets what a call needs to be read.
void addProbe(const Probe &Wanted, llvm::json::Object Description);

// Cut.cpp

void cutCulprit(llvm::Module &M);
void makeVariant(llvm::Module &M, unsigned Variant);
void extractPiece(llvm::Module &M, llvm::StringRef Name, llvm::StringRef Symbol);

// Tidy.cpp

/// The function that a test is about, and not its twin. Null if there is none.
llvm::Function *testedFunction(llvm::Module &M);
void eraseUnusedGlobals(llvm::Module &M);
/// Of the source and of a policy.
void removeTraces(llvm::Module &M);
/// Also removes dead code and unused arguments, and joins blocks.
void tidy(llvm::Module &M);
/// Makes it return only the scalar at that offset of its result, or else nothing.
void narrowResult(llvm::Module &M, std::optional<uint64_t> Offset);
/// In code without branches, turns each load into an argument, and returns what is stored last
/// through a pointer that holds the result.
void passScalars(llvm::Module &M, llvm::function_ref<bool(const llvm::Value &)> HoldsResult);
/// In such code, returns the value of its type that has `Count` others before it.
void returnEarlier(llvm::Module &M, unsigned Count);
/// In such code, turns what is further than `Depth` instructions from the result into arguments.
void limitDepth(llvm::Module &M, unsigned Depth);
/// Removes the metadata, and all attributes but the processor.
void makeBare(llvm::Module &M);

} // namespace bmoa
