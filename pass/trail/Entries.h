// The entries of a trail, and their three forms: JSON, a printer's line, and a remark.
#pragma once

#include "trail/Rewrites.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/JSON.h"

#include <set>

namespace bmoa {

/// A rewrite in a form that outlives its function.
struct TrailEntry {
  TrailEntry(llvm::StringRef Pass, const Rewrite &Step, const llvm::Function &In);

  /// The function that wrote the operation, and the one that held it at the time.
  std::string Symbol, Holder;
  std::string File;
  unsigned Line, Column;
  const llvm::DILocation *Location;
  std::string Pass;
  BmoaMechanisms Mechanisms;
  std::string Before, After;
  /// In place of a rewrite, what a vectorizer said.
  std::string Remark;
  llvm::StringRef Confirmation;
  std::set<std::string> Partners;
  Exactness Product;
};

llvm::json::Value toJSON(const TrailEntry &Step);
llvm::raw_ostream &operator<<(llvm::raw_ostream &Out, const TrailEntry &Step);

/// Inlined and unrolled copies of an operation give one entry.
class EntryList {
public:
  void add(const TrailEntry &New);
  const std::vector<TrailEntry> &all() const { return Entries; }
  llvm::SmallVector<const TrailEntry *> heldBy(llvm::StringRef Function) const;

private:
  std::vector<TrailEntry> Entries;
  /// Where in Entries each place and pass is.
  llvm::StringMap<size_t> Seen;
  llvm::StringMap<llvm::SmallVector<size_t>> Held;
};

/// Gives one remark for all copies of a rewrite, those of a template included.
class Announcer {
public:
  static bool isWanted(llvm::LLVMContext &Context);
  /// Keeps the source's words for a multiply-add, whose remark has to wait for the back end.
  void expect(const TrailEntry &MultiplyAdd);
  void announce(const TrailEntry &Step, const llvm::Module &M, bool IsCertain = true);

private:
  llvm::StringSet<> Seen;
  llvm::StringMap<TrailEntry> Wordings;
};

} // namespace bmoa
