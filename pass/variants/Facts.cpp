// Tells the driver which functions and lines are worth a build: -bmoa-facts=FILE writes JSON on
// the module as the front end made it.
#include "Pipeline.h"
#include "toggles/Toggles.h"
#include "variants/Variants.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/JSON.h"

#include <map>
#include <set>

using namespace llvm;

namespace bmoa {
namespace {

cl::opt<std::string> FactsFile("bmoa-facts", cl::value_desc("file"),
                               cl::desc("Describe the floating-point functions and lines as JSON"));

constexpr int FactsSchema = 1;
/// Up to this many operations, a function without long loops mostly acts together with its callers.
constexpr unsigned MaxHelperOperations = 6, MaxShortLoop = 16;

using Place = std::pair<std::string, unsigned>; // file and line

struct LineFacts {
  BmoaMechanisms Mechanisms = 0;
  uint64_t Digest = 0;
  bool FloatingPoint = false;
};

struct FunctionFacts {
  BmoaMechanisms Mechanisms = 0;
  bool FloatingPoint = false;
  bool MathCalls = false;
  unsigned Instructions = 0, Operations = 0;
  std::map<Place, LineFacts> Lines;
  MapVector<const Function *, std::set<Place>> Calls;
};

const Function *calledFunction(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return Call ? dyn_cast<Function>(Call->getCalledOperand()->stripPointerCastsAndAliases())
              : nullptr;
}

json::Array namesOf(BmoaMechanisms Set) {
  json::Array Names;
  for (const MechanismInfo &Mechanism : AllMechanisms)
    if (contains(Set, Mechanism.Id))
      Names.push_back(Mechanism.Name);
  return Names;
}

/// A loop that counts up to a small constant, and so is unrolled.
bool isShort(const BasicBlock &Header) {
  const auto *Branch = dyn_cast<BranchInst>(Header.getTerminator());
  const auto *Test =
      Branch && Branch->isConditional() ? dyn_cast<ICmpInst>(Branch->getCondition()) : nullptr;
  const auto *Bound = Test ? dyn_cast<ConstantInt>(Test->getOperand(1)) : nullptr;
  return Bound && !Bound->isZero() && Bound->getValue().ule(MaxShortLoop);
}

bool isHelper(const Function &F, const FunctionFacts &Facts) {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> Loops;
  FindFunctionBackedges(F, Loops);
  return F.hasFnAttribute(Attribute::AlwaysInline) || F.isVarArg() ||
         (all_of(Loops, [](const auto &Edge) { return isShort(*Edge.second); }) &&
          Facts.Operations <= MaxHelperOperations && !F.hasFnAttribute(Attribute::NoInline));
}

bool callsComplexHelpers(const Module &M) {
  return any_of(M, [](const Function &F) {
    StringRef Name = F.getName();
    return (Name.consume_front("__mul") || Name.consume_front("__div")) && Name.size() == 3 &&
           Name.ends_with("c3") && !F.use_empty();
  });
}

class Survey {
public:
  explicit Survey(Module &M) : M(M) {
    for (const Function &F : M)
      if (!F.isDeclaration() && !isIntrinsicWrapper(F))
        addFunction(F);
    findListed();
  }

  json::Value toJSON() {
    json::Array Described;
    for (auto &[F, Facts] : Functions)
      if (Listed.contains(F))
        Described.push_back(describe(*F, Facts));
    return json::Object{{"schema", FactsSchema},
                        {"functions", std::move(Described)},
                        {"instructions", M.getInstructionCount()},
                        {"complex_calls", callsComplexHelpers(M)},
                        {"outputs", std::move(Outputs)}};
  }

private:
  Place placeOf(const Site &Where) {
    auto [Known, IsNew] = Paths.try_emplace(Where.File);
    if (IsNew)
      Known->second = validUTF8(sourcePath(Where, M));
    return {Known->second, Where.Line};
  }

  void addFunction(const Function &F) {
    FunctionFacts &Facts = Functions[&sourceFunction(F)];
    if (BmoaMechanisms Promises = mechanismsAt(F))
      note(Facts, Facts.Lines[placeOf(siteOf(F))], Promises);
    for (const Instruction &I : instructions(F)) {
      if (isMarker(I))
        continue;
      Place Where = placeOf(writtenAt(I));
      LineFacts &Line = Facts.Lines[Where];
      if (!isa<AllocaInst>(I)) // has no line, but belongs to a declaration
        Line.Digest = Digests::mix(Line.Digest, Hashes.of(I));
      addInstruction(I, Facts, Line, 0);
      describeOutputs(I, Outputs);
      if (const Function *Callee = calledFunction(I); Callee && !Callee->isDeclaration())
        Facts.Calls[Callee].insert(Where);
    }
  }

  void addInstruction(const Instruction &I, FunctionFacts &Facts, LineFacts &Line, unsigned Depth) {
    if (touchesFloatingPoint(I))
      note(Facts, Line, mechanismsAt(I));
    Facts.MathCalls |= isMathCall(I);
    ++Facts.Instructions;
    Facts.Operations += isFloatingPointOperation(I);
    if (const Function *Wrapper = calledWrapper(I); Wrapper && Depth < MaxWrapperDepth)
      for (const Instruction &Wrapped : instructions(*Wrapper))
        addInstruction(Wrapped, Facts, Line, Depth + 1);
  }

  static void note(FunctionFacts &Facts, LineFacts &Line, BmoaMechanisms Mechanisms) {
    Facts.FloatingPoint = Line.FloatingPoint = true;
    Facts.Mechanisms |= Mechanisms;
    Line.Mechanisms |= Mechanisms;
  }

  void findListed() {
    DenseMap<const Function *, SmallVector<const Function *>> Callers;
    for (auto &[F, Facts] : Functions) {
      for (auto &Call : Facts.Calls)
        Callers[Call.first].push_back(F);
      if (Facts.FloatingPoint)
        Listed.insert(F);
    }
    for (size_t Next = 0; Next < Listed.size(); ++Next)
      for (const Function *Caller : Callers.lookup(Listed[Next]))
        Listed.insert(Caller);
  }

  json::Object describe(const Function &F, const FunctionFacts &Facts) {
    json::Array Lines, Calls;
    for (const auto &[Where, Line] : Facts.Lines)
      if (Line.FloatingPoint && Where.second)
        Lines.push_back(json::Object{{"file", Where.first},
                                     {"line", Where.second},
                                     {"mechanisms", namesOf(Line.Mechanisms)},
                                     {"digest", utohexstr(Line.Digest, true)}});
    for (const auto &[Callee, Places] : Facts.Calls)
      if (Listed.contains(Callee))
        for (const Place &Where : Places)
          Calls.push_back(json::Object{{"symbol", validUTF8(Callee->getName())},
                                       {"file", Where.first},
                                       {"line", Where.second}});
    Place Where = placeOf(siteOf(F));
    return json::Object{{"symbol", validUTF8(F.getName())},
                        {"name", validUTF8(displayName(F.getName(), M))},
                        {"file", Where.first},
                        {"line", Where.second},
                        {"local", F.hasLocalLinkage()},
                        {"escapes", !F.isDiscardableIfUnused() || F.hasAddressTaken()},
                        {"helper", isHelper(F, Facts)},
                        {"instructions", Facts.Instructions},
                        {"operations", Facts.Operations},
                        {"mechanisms", namesOf(Facts.Mechanisms)},
                        {"math_calls", Facts.MathCalls},
                        {"digest", utohexstr(Hashes.of(F), true)},
                        {"lines", std::move(Lines)},
                        {"calls", std::move(Calls)}};
  }

  Module &M;
  MapVector<const Function *, FunctionFacts> Functions;
  SetVector<const Function *> Listed;
  DenseMap<const DIFile *, std::string> Paths;
  Digests Hashes;
  json::Array Outputs;
};

} // namespace

bool writeFacts(Module &M) {
  if (!FactsFile.empty())
    writeFile(M, FactsFile, [&](raw_ostream &Out) { Out << Survey(M).toJSON() << '\n'; });
  return false;
}

} // namespace bmoa
