// Where an instruction was written, and what a person calls that place.
#pragma once

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace llvm {
class DIFile;
class DILocation;
class Function;
class Instruction;
class Module;
class Type;
} // namespace llvm

namespace bmoa {

/// A place in the source. Without source locations it has only a symbol.
struct Site {
  llvm::StringRef Symbol;
  const llvm::DIFile *File = nullptr;
  unsigned Line = 0;
  unsigned Column = 0;
  /// The file that defines the function; File differs where its body includes another.
  const llvm::DIFile *FunctionFile = nullptr;
  /// In a screening build, the number of the function's copy, or else 0.
  unsigned Copy = 0;

  /// The absolute, normalized path of the file; empty if unknown.
  std::string path() const;
};

/// The site's path, or without locations that of the file being compiled.
std::string sourcePath(const Site &Where, const llvm::Module &M);
/// Whether the front end gave lines, as it does with -g or any -Rpass option.
bool hasSourceLocations(const llvm::Module &M);

/// Makes every instruction's location name its function's symbol, so that siteOf() still knows
/// it after inlining. Functions without locations get stand-ins on line 0, which emit no debug
/// information. Call it before the first inliner; a second call changes nothing.
void trackOrigins(llvm::Module &M);

/// Makes the sites in `Clone` those of `Original`, but for their Copy. Call trackOrigins() first.
void markAsCopy(llvm::Function &Clone, const llvm::Function &Original, unsigned Copy);

/// Where the instruction was written. An OpenMP-outlined body counts as the function around it,
/// and an inlined intrinsic wrapper as the line that called it.
Site siteOf(const llvm::Instruction &I);
Site siteOf(const llvm::DILocation &Location);
/// The line that defines the function.
Site siteOf(const llvm::Function &F);
/// The calls through which the instruction was inlined, innermost first.
llvm::SmallVector<Site, 2> inliningChain(const llvm::Instruction &I);

/// An always-inline function of a compiler header, such as _mm256_mul_ps.
bool isIntrinsicWrapper(const llvm::Function &F);
/// The wrapper that this instruction calls, if any.
llvm::Function *calledWrapper(const llvm::Instruction &I);
/// Wrappers nest a few deep; the bound is for always-inline functions that recurse.
constexpr unsigned MaxWrapperDepth = 8;
/// Whether OpenMP made it of a part of another function.
bool isOutlined(const llvm::Function &F);
/// The function whose source holds this one's code: itself, unless OpenMP outlined it.
const llvm::Function &sourceFunction(const llvm::Function &F);

/// Demangled and qualified, without return type and parameters; Fortran's source name.
std::string demangledName(llvm::StringRef Symbol);
/// The same, but a lambda is `lambda in solve`, like every other lambda there.
std::string displayName(llvm::StringRef Symbol);
/// Also knows that `total_` is `total` in a Fortran module.
std::string displayName(llvm::StringRef Symbol, const llvm::Module &M);
/// Everything a user may call the function.
std::vector<std::string> namesOfFunction(llvm::StringRef Symbol, const llvm::Module &M);
bool isFortran(const llvm::Module &M);

/// Computes with floating-point values, as opposed to moving them.
bool isFloatingPointOperation(const llvm::Instruction &I);
bool holdsFloatingPoint(const llvm::Type *T);
/// Produces or uses a floating-point value, or a vector or aggregate that holds one.
bool touchesFloatingPoint(const llvm::Instruction &I);
/// Calls libm or a math intrinsic.
bool isMathCall(const llvm::Instruction &I);
/// The same, if IEEE 754 does not fix the bits of its result.
bool isInexactMathCall(const llvm::Instruction &I);

} // namespace bmoa
