// The source's own words for the operands of its floating-point operations.
//
// Passes change addresses beyond recognition, but keep the line and column of a load. So the words
// are read from the source file, at the places that the front end's IR gives.
#pragma once

#include "Provenance.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/SourceMgr.h"

#include <deque>
#include <map>

namespace bmoa {

/// What the source says at one line and column.
struct Wording {
  using Texts = llvm::SmallVector<llvm::StringRef, 3>;
  /// The load or call there, such as `a[i - 1][j]`, and which of the two it is.
  llvm::StringRef Text;
  unsigned Opcode = 0;
  /// The operands of the operation there, and those of the whole expression around it.
  Texts Operands;
  const Texts *Expression = nullptr;
};

class SourceWords {
public:
  /// Call it before any pass has changed the function.
  void read(const llvm::Function &F);
  const Wording *at(const Site &Where) const;

private:
  using Place = std::tuple<const llvm::DIFile *, unsigned, unsigned>;
  static Place placeOf(const Site &Where) { return {Where.File, Where.Line, Where.Column}; }

  /// `IsAlone` says that nothing else is computed at that place, as it would be in a macro.
  llvm::StringRef textAt(const Site &Where, bool IsAlone);

  llvm::SourceMgr Sources;
  /// 0 for a file that cannot be read.
  llvm::DenseMap<const llvm::DIFile *, unsigned> Buffers;
  std::map<Place, Wording> Places;
  std::deque<Wording::Texts> Expressions;
};

} // namespace bmoa
