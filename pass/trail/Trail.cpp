#include "trail/Trail.h"

#include "Compat.h"
#include "Mechanisms.h"
#include "Pipeline.h"
#include "Vectorizers.h"
#include "trail/Rewrites.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PassInstrumentation.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/JSON.h"

#include <set>

using namespace llvm;

namespace bmoa {
namespace {

cl::opt<std::string> TrailFile("bmoa-trail", cl::value_desc("file"),
                               cl::desc("Write the passes that change floating-point values"));
cl::list<std::string>
    TrailFunctions("bmoa-trail-function", cl::value_desc("symbol"),
                   cl::desc("Follow only the operations written in this function"));
cl::opt<bool> WithDebugInfo("bmoa-trail-debug-info",
                            cl::desc("Name variables and emit a line table, without -g"));

struct Entry {
  std::string Symbol, File;
  unsigned Line;
  std::string Pass;
  BmoaMechanisms Mechanisms;
  std::string Before, After, Remark;
  StringRef Confirmation;
  std::set<std::string> Partners;
};

SmallVector<StringRef> namesOf(BmoaMechanisms Set) {
  SmallVector<StringRef> Names;
  for (const MechanismInfo &Mechanism : AllMechanisms)
    if (contains(Set, Mechanism.Id))
      Names.push_back(Mechanism.Name);
  return Names;
}

json::Value toJSON(const Entry &Step) {
  json::Object Object{{"symbol", validUTF8(Step.Symbol)},
                      {"file", validUTF8(Step.File)},
                      {"line", Step.Line},
                      {"pass", Step.Pass},
                      {"mechanisms", json::Array(namesOf(Step.Mechanisms))}};
  if (!Step.Partners.empty())
    Object["partners"] = json::Array(Step.Partners);
  const std::pair<StringRef, StringRef> Texts[] = {{"before", Step.Before},
                                                   {"after", Step.After},
                                                   {"remark", Step.Remark},
                                                   {"confirmation", Step.Confirmation}};
  for (auto [Key, Text] : Texts)
    if (!Text.empty())
      Object[Key] = validUTF8(Text);
  return Object;
}

raw_ostream &operator<<(raw_ostream &Out, const Entry &Step) {
  Out << Step.Symbol << (Step.Line ? ":" + utostr(Step.Line) : "") << ": " << Step.Pass << ": ";
  if (!Step.Remark.empty())
    return Out << "remark: " << Step.Remark << "\n";
  if (!Step.After.empty())
    Out << Step.Before << "  ->  " << Step.After << "  ";
  return Out << "[" << join(namesOf(Step.Mechanisms), ", ") << "]"
             << (Step.Confirmation.empty() ? "\n" : " (predicted)\n");
}

std::pair<bool, size_t> obscurity(const Entry &Step) {
  return {StringRef(Step.Before).contains("..."), Step.Before.size()};
}

template <typename Unit> const Unit *unwrap(const Any &IR) {
  const Unit *const *Found = any_cast<const Unit *>(&IR);
  return Found ? *Found : nullptr;
}

StringRef shortName(StringRef Pass) {
  Pass.consume_front("llvm::");
  Pass.consume_back("Pass");
  return Pass;
}

bool isVectorizer(StringRef Pass) {
  return Pass == "LoopVectorizePass" || Pass == "SLPVectorizerPass";
}

bool onlyRunsOthers(StringRef Pass) {
  return Pass.contains("PassManager") || Pass.contains("PassAdaptor");
}

} // namespace

class TrailRecorder {
public:
  TrailRecorder() {
    for (const std::string &Symbol : TrailFunctions)
      Wanted.insert(Symbol);
  }

  /// Forgets what came before: a policy may have changed the module since.
  void begin(Module &M) {
    Current = &M;
    Entries.clear();
    Seen.clear();
    trackOrigins(M);
    Before.reset();
    Words = hasSourceLocations(M) ? std::make_unique<SourceWords>() : nullptr;
    for (const Function &F : M) {
      if (F.isDeclaration() || isIntrinsicWrapper(F))
        continue;
      if (Words)
        Words->read(F);
      findFrontEndRewrites(*capture(F), [&](const Rewrite &Step) { add("front end", Step); });
    }
  }

  void beforePass(StringRef Pass, const Any &IR) {
    if (const Module *M = unwrap<Module>(IR); M && !Current)
      begin(const_cast<Module &>(*M));
    if (!Current || onlyRunsOthers(Pass))
      return;
    const auto *F = unwrap<Function>(IR);
    const auto *L = unwrap<Loop>(IR);
    const void *Next = F ? static_cast<const void *>(F) : L;
    if (isVectorizer(Pass))
      Remarks.emplace(Current->getContext(), [this,
                                              Pass](const DiagnosticInfoOptimizationBase &Remark) {
        if (std::optional<Site> Where = siteOfSuccess(Remark))
          add(shortName(Pass), {*Where, BMOA_ONLY(BMOA_VECTORIZATION), "", ""}, Remark.getMsg());
      });
    else if (Before && Unit == Next)
      return;
    Unit = Next;
    Before = F ? capture(*F) : L ? capture(*L) : nullptr;
  }

  void afterPass(StringRef Pass, const Any &IR, const PreservedAnalyses &Preserved) {
    Remarks.reset();
    // A policy edits the function around the vectorizers.
    if (Preserved.areAllPreserved() && !unwrap<Module>(IR) && !onlyRunsOthers(Pass) &&
        !isVectorizer(Pass))
      return;
    std::unique_ptr<Graph> Old = std::move(Before);
    if (!Old || onlyRunsOthers(Pass) || Old->nodes().empty())
      return;
    const auto *F = unwrap<Function>(IR);
    std::unique_ptr<Graph> New = F ? capture(*F) : std::make_unique<Graph>(Words.get());
    auto Report = [&](const Rewrite &Step) { add(shortName(Pass), Step); };
    if (F && isVectorizer(Pass))
      findVectorRewrites(*Old, *New, *F, Report);
    else
      findRewrites(*Old, *New, Report);
    if (F && !isVectorizer(Pass))
      Before = std::move(New);
  }

  void forgetUnit() { Before.reset(); }

  /// The entries so far, and what the back end would make of the module as it is now.
  std::vector<Entry> conclude(Module &M, ModuleAnalysisManager &Analyses, const Backend &Target) {
    auto &Functions = Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
    TrailRecorder Rest;
    Rest.Current = &M;
    for (Function &F : M)
      if (!F.isDeclarationForLinker())
        findBackEndRewrites(*capture(F), Target, Functions.getResult<TargetLibraryAnalysis>(F),
                            [&](const Rewrite &Step) { Rest.add("instruction selection", Step); });
    Rest.Entries.insert(Rest.Entries.begin(), Entries.begin(), Entries.end());
    return std::move(Rest.Entries);
  }

private:
  bool wants(const Site &Where) const { return Wanted.empty() || Wanted.contains(Where.Symbol); }

  template <typename Blocks> bool wantsAnyOf(const Blocks &Candidates) const {
    return any_of(Candidates, [&](const BasicBlock *Block) {
      return any_of(*Block, [&](const Instruction &I) {
        return touchesFloatingPoint(I) && wants(siteOf(I));
      });
    });
  }

  std::unique_ptr<Graph> capture(const Function &F) const {
    auto Copy = std::make_unique<Graph>(Words.get());
    if (wantsAnyOf(make_pointer_range(F)))
      Copy->add(to_vector(ReversePostOrderTraversal<const Function *>(&F)));
    return Copy;
  }

  /// Only the loop, or a function's passes would take time in the square of its size.
  std::unique_ptr<Graph> capture(const Loop &L) const {
    auto Copy = std::make_unique<Graph>(Words.get());
    if (wantsAnyOf(L.blocks()))
      Copy->add(SmallVector<const BasicBlock *>(L.blocks()));
    return Copy;
  }

  /// Inlined and unrolled copies of an operation give one entry.
  void add(StringRef Pass, const Rewrite &Step, StringRef Remark = "") {
    bool IsSame = Step.Before == Step.After;
    bool IsClear = Speller::isClear(Step.Before) && Speller::isClear(Step.After);
    if (!wants(Step.Where) || (Remark.empty() && IsSame && IsClear))
      return;
    Entry New{Step.Where.Symbol.str(),   sourcePath(Step.Where, *Current),
              Step.Where.Line,           Pass.str(),
              Step.Mechanisms,           IsClear ? Step.Before : "",
              IsClear ? Step.After : "", Remark.str(),
              Step.Confirmation,         {}};
    std::string Key =
        join_items("\n", New.File, New.Symbol, Pass, utostr(New.Line), utostr(Step.Where.Column),
                   utostr(New.Mechanisms), New.Remark, New.Line ? "" : New.Before + New.After);
    auto [Known, IsNew] = Seen.try_emplace(Key, Entries.size());
    if (IsNew)
      Entries.push_back(New);
    Entry &Kept = Entries[Known->second];
    // Of the copies in the final IR, the plainest is closest to the source.
    if (IsClear &&
        (Kept.Before.empty() || (!Step.Confirmation.empty() && obscurity(New) < obscurity(Kept))))
      std::tie(Kept.Before, Kept.After) = std::tie(New.Before, New.After);
    for (StringRef Author : Step.Authors)
      if (Author != Step.Where.Symbol)
        Kept.Partners.insert(validUTF8(Author));
  }

  StringSet<> Wanted;
  /// Where in Entries each place and pass is.
  StringMap<size_t> Seen;
  const Module *Current = nullptr;
  std::unique_ptr<SourceWords> Words;
  std::vector<Entry> Entries;
  /// The function or loop that passes are running on, and its state before the next one.
  const void *Unit = nullptr;
  std::unique_ptr<Graph> Before;
  std::optional<RemarkListener> Remarks;
};

Trail::Trail(Backend Target, PassInstrumentationCallbacks *Callbacks)
    : Target(Target), Callbacks(Callbacks) {}

TrailRecorder &Trail::recorder() {
  if (Recorder)
    return *Recorder;
  Recorder = std::make_shared<TrailRecorder>();
  if (!Callbacks)
    return *Recorder;
  Callbacks->registerBeforeNonSkippedPassCallback(
      [Self = Recorder](StringRef Pass, const Any &IR) { Self->beforePass(Pass, IR); });
  Callbacks->registerAfterPassCallback(
      [Self = Recorder](StringRef Pass, const Any &IR, const PreservedAnalyses &Preserved) {
        Self->afterPass(Pass, IR, Preserved);
      },
      /*ToFront=*/true);
  Callbacks->registerAfterPassInvalidatedCallback(
      [Self = Recorder](StringRef, const PreservedAnalyses &) { Self->forgetUnit(); });
  return *Recorder;
}

bool Trail::start(Module &M) {
  if (!Recorder && TrailFile.empty())
    return false;
  AddedVariables = WithDebugInfo && addTrailDebugInfo(M);
  recorder().begin(M);
  return true;
}

void Trail::write(Module &M, ModuleAnalysisManager &Analyses) {
  if (TrailFile.empty())
    return;
  json::Array Steps;
  for (const Entry &Step : recorder().conclude(M, Analyses, Target))
    Steps.push_back(toJSON(Step));
  writeFile(M, TrailFile, [&](raw_ostream &Out) { Out << json::Value(std::move(Steps)) << "\n"; });
  if (AddedVariables)
    dropTrailVariables(M);
}

void Trail::expectPrinter() {
  recorder();
}

void Trail::print(Module &M, ModuleAnalysisManager &Analyses, raw_ostream &Out) {
  for (const Entry &Step : recorder().conclude(M, Analyses, Target))
    Out << Step;
}

} // namespace bmoa
