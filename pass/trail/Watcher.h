// Follows a module through the passes, and finds what each of them rewrites.
#pragma once

#include "Vectorizers.h"
#include "trail/Entries.h"

#include "llvm/ADT/Any.h"

namespace llvm {
class CallBase;
} // namespace llvm

namespace bmoa {

/// The module of what a pass runs on. Null if that is all of a module and nothing in it is watched.
const llvm::Module *watchedModule(llvm::StringRef Pass, const llvm::Any &IR);
bool isInliner(llvm::StringRef Pass);

class Watcher {
public:
  using Sink = std::function<void(const TrailEntry &)>;

  /// Reads the source's words, so no pass should have changed the module yet. `Symbols`, unless it
  /// is empty, limits the watch to the operations written in these functions.
  Watcher(const llvm::Module &M, Reader For, llvm::ArrayRef<std::string> Symbols, Sink Found);

  void beforePass(llvm::StringRef Pass, const llvm::Any &IR);
  void afterPass(llvm::StringRef Pass, const llvm::Any &IR, bool Changed);
  /// After a pass that has deleted what it ran on.
  void afterDeletion();

  const SourceWords *words() const { return Words.get(); }
  std::unique_ptr<Graph> capture(const llvm::Function &F) const;
  /// None if the rewrite is not wanted, or shows no difference.
  std::optional<TrailEntry> entryOf(llvm::StringRef Pass, const Rewrite &Step,
                                    const llvm::Function &In) const;

private:
  bool wants(const Site &Where) const { return Wanted.empty() || Wanted.contains(Where.Symbol); }
  template <typename Blocks> bool wantsAnyOf(const Blocks &Candidates) const;
  std::unique_ptr<Graph> capture(const llvm::Loop &L) const;
  void listen(llvm::StringRef Pass, const llvm::Function &F);

  void prepareForCopies(llvm::StringRef Pass, const llvm::Any &IR);
  void expectInlining(llvm::StringRef Pass, llvm::ArrayRef<const llvm::Function *> Callers);
  void expectUnrolling(llvm::StringRef Pass, const llvm::Loop &L);
  void settleExpected();

  std::unique_ptr<SourceWords> Words;
  Graph Style;
  llvm::StringSet<> Wanted;
  Sink Found;

  /// The function or loop that passes are running on, and its state before the next one.
  const void *Unit = nullptr;
  const llvm::Function *Holder = nullptr;
  std::unique_ptr<Graph> Before;
  std::optional<RemarkListener> Remarks;

  /// Rewrites that have happened if the pass deletes a call, or the first phi of a loop.
  std::vector<std::pair<llvm::WeakVH, TrailEntry>> Expected;
  /// The functions before a pass that works on all of them.
  std::vector<std::pair<llvm::WeakVH, std::unique_ptr<Graph>>> AllBefore;
};

} // namespace bmoa
