// Policies: which mechanisms are switched off or on where. docs/policy.md has the format.
#pragma once

#include "Mechanisms.h"
#include "Provenance.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/GlobPattern.h"

#include <array>
#include <memory>
#include <optional>
#include <vector>

namespace bmoa {

/// A glob. One without wildcards is kept as plain text, which can be looked up in a table.
class Pattern {
public:
  static llvm::Expected<Pattern> parse(llvm::StringRef Spelling);
  bool isLiteral() const { return !Glob; }
  llvm::StringRef text() const { return *Text; }
  bool matches(llvm::StringRef Name) const { return Glob ? Glob->match(Name) : Name == *Text; }
  /// For Fortran, whose names have no case.
  Pattern lowered() const;
  bool matchesAny(llvm::ArrayRef<std::string> Names) const;

private:
  std::unique_ptr<std::string> Text; // Glob points into it, so it must not move
  std::optional<llvm::GlobPattern> Glob;
};

/// `fun:` has a Function and perhaps a File, `src:` a File, and `line:` a File and a Line.
struct Entry {
  std::optional<Pattern> Function;
  std::optional<Pattern> File;
  unsigned Line = 0;
  BmoaMechanisms Mechanisms = 0;
  bool On = false;
  std::string Origin; // FILE:LINE of the entry itself
  bool Decided = false;
};

/// Appends a policy file's entries. An error names the file and the line.
llvm::Error readPolicy(llvm::StringRef Path, std::vector<Entry> &Entries);
llvm::Error parsePolicy(llvm::StringRef Text, llvm::StringRef Path, std::vector<Entry> &Entries);

/// What a policy asks for at one place. Mechanisms in neither set stay as the flags made them.
struct Setting {
  BmoaMechanisms Off = 0;
  BmoaMechanisms On = 0;
  explicit operator bool() const { return (Off | On) != 0; }
};

/// The entries of a policy, indexed for the places of one module.
class Policy {
public:
  Policy(std::vector<Entry> Entries, const llvm::Module &M);
  /// In a copy of a screening build, only these entries count.
  void addCopy(unsigned Copy, std::vector<Entry> Own);

  Setting at(const Site &Where);
  Setting at(const llvm::Instruction &I) { return at(siteOf(I)); }
  /// Like at(), but only where the deciding entry is a `line:`.
  Setting byLineAt(const Site &Where);

  /// Whether any entry is in this mechanism's section.
  bool mentions(BmoaMechanism Mechanism) const { return contains(Mentioned, Mechanism); }
  /// Reports the entries that need source locations. False if the policy cannot be applied.
  bool checkWithoutLocations() const;
  /// Says which entries have decided something so far, to -Rpass=bmoa and -Rpass-missed=bmoa.
  void remarkOnEntries() const;

private:
  /// For each mechanism, 1 + the index of the last matching entry, or 0.
  struct Matches {
    std::array<unsigned, BMOA_MECHANISM_COUNT> Last{};
    void add(unsigned Index, const Entry &E);
    void add(const Matches &Other);
  };
  struct Index {
    llvm::StringMap<llvm::SmallVector<unsigned, 2>> Literals;
    std::vector<unsigned> Globs;
  };
  struct FileMatches {
    Matches Whole;
    llvm::DenseMap<unsigned, Matches> Lines;
  };

  Policy &policyAt(const Site &Where);
  const Matches &matchFunction(const Site &Where);
  const FileMatches &matchFile(const llvm::DIFile *File);
  Matches match(const Site &Where);
  Setting settingOf(const Matches &Found, bool LinesOnly);
  std::vector<std::string> namesOf(const llvm::DIFile *File) const;
  llvm::SmallVector<unsigned> lookUp(const Index &In, std::optional<Pattern> Entry::*Key,
                                     llvm::ArrayRef<std::string> Names) const;

  const llvm::Module &M;
  std::vector<Entry> Entries;
  BmoaMechanisms Mentioned = 0;
  Index ByFunction, ByFile;
  llvm::DenseMap<const llvm::DIFile *, llvm::StringMap<Matches>> FunctionCache;
  llvm::DenseMap<const llvm::DIFile *, FileMatches> FileCache;
  llvm::DenseMap<unsigned, std::unique_ptr<Policy>> Copies;
};

} // namespace bmoa
