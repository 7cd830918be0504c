// Cuts a culprit into pieces, which go into a module of their own, and gives that module the forms
// that the driver needs.
#include "Pipeline.h"
#include "Provenance.h"
#include "abi/dry.h"
#include "reduce/Reduce.h"

#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

#include <map>

using namespace llvm;

namespace bmoa {
namespace {

cl::opt<std::string> CulpritSymbol("bmoa-culprit", cl::value_desc("symbol"),
                                   cl::desc("The function that bmoa-reduce<cut> cuts"));
cl::list<unsigned> CulpritLines("bmoa-culprit-line", cl::desc("A line of it that matters"));
cl::opt<unsigned> CallerLevel("bmoa-culprit-callers",
                              cl::desc("Cut it out of its callers, this many levels up"));
cl::opt<std::string> TwinFile("bmoa-culprit-twin", cl::value_desc("file"),
                              cl::desc("The same source from the front end to compare with"));

/// In instructions, for all pieces together. Each is compiled five times.
constexpr unsigned MaxTotalSize = 10000;
constexpr StringLiteral PiecePrefix = "bmoa.cut.";
constexpr std::array KindNames = {"function", "loop", "trips", "statements"};

unsigned sizeOf(const Region &Part) {
  unsigned Size = 0;
  for (const BasicBlock *Block : Part.Blocks)
    Size += Block->size();
  return Size;
}

/// The same for a region and its twin. Two runs of statements on one line stay apart by `Seen`.
std::string nameOf(const Region &Part, StringMap<unsigned> &Seen) {
  std::string Name = (PiecePrefix + Part.Blocks.front()->getParent()->getName() + "." +
                      KindNames[Part.Kind] + Twine(Part.Kind == Region::Whole ? 0 : Part.Line))
                         .str();
  return Name + "." + std::to_string(Seen[Name]++);
}

std::vector<std::pair<Region, Piece>> cutPieces(Module &M, StringRef Suffix) {
  std::vector<Region> Regions =
      findRegions(M, {CulpritSymbol, {CulpritLines.begin(), CulpritLines.end()}, CallerLevel});
  std::multimap<unsigned, const Region *> BySize;
  for (const Region &Part : Regions)
    BySize.emplace(sizeOf(Part), &Part);
  std::vector<std::pair<Region, Piece>> Pieces;
  StringMap<unsigned> Seen;
  unsigned Total = 0;
  for (const Region &Part : make_pointee_range(make_second_range(BySize))) {
    if (Total > MaxTotalSize)
      break;
    if (std::optional<Piece> Made = cutOut(Part, nameOf(Part, Seen) + Suffix)) {
      Total += Made->Body->getInstructionCount();
      Pieces.emplace_back(Part, *Made);
    }
  }
  return Pieces;
}

bool isPiece(const GlobalValue &Global) {
  return Global.getName().starts_with(PiecePrefix);
}

/// With the constants that they use. Other variables are only declared.
std::unique_ptr<Module> copyPieces(const Module &M) {
  ValueToValueMapTy Copies;
  std::unique_ptr<Module> Pieces = CloneModule(M, Copies, [](const GlobalValue *Global) {
    const auto *Variable = dyn_cast<GlobalVariable>(Global);
    return Variable ? Variable->isConstant() && Variable->hasDefinitiveInitializer() &&
                          !Variable->getInitializer()->needsRelocation()
                    : isPiece(*Global);
  });
  Pieces->setModuleInlineAsm("");
  eraseUnusedGlobals(*Pieces);
  for (GlobalVariable &Variable : Pieces->globals()) {
    Variable.setComdat(nullptr);
    Variable.clearMetadata();
    Variable.setSection("");
    Variable.setVisibility(GlobalValue::DefaultVisibility);
    Variable.setLinkage(Variable.isDeclaration() ? GlobalValue::ExternalLinkage
                                                 : GlobalValue::PrivateLinkage);
    Variable.setDSOLocal(!Variable.isDeclaration());
  }
  // They are for dry runs, and would tell the optimizer what the real code does not.
  for (Function &F : *Pieces)
    for (Instruction &I : make_early_inc_range(instructions(F)))
      if (isa<AssumeInst>(I)) {
        Value *Condition = I.getOperand(0);
        I.eraseFromParent();
        RecursivelyDeleteTriviallyDeadInstructions(Condition);
      }
  return Pieces;
}

bool addTwins(Module &Pieces) {
  SMDiagnostic Problem;
  std::unique_ptr<Module> Other = parseIRFile(TwinFile, Problem, Pieces.getContext());
  if (!Other)
    return false;
  cutPieces(*Other, TwinSuffix);
  return !Linker::linkModules(Pieces, copyPieces(*Other));
}

Function *twinOf(const Module &M, const Twine &Name) {
  return M.getFunction((Name + TwinSuffix).str());
}

/// Parts of two bodies stand for each other only if they start from the same values.
bool takeTheSame(const Function &A, const Function &B) {
  return A.getFunctionType() == B.getFunctionType() && all_of(A.args(), [&](const Argument &Own) {
           return Own.getName() == B.getArg(Own.getArgNo())->getName();
         });
}

void shareStatics(Module &M, Module &Pieces) {
  for (GlobalVariable &Declared : Pieces.globals()) {
    GlobalVariable *Own = M.getNamedGlobal(Declared.getName());
    if (!Declared.isDeclaration() || !Own || !Own->hasLocalLinkage())
      continue;
    Own->setName(Own->getName() + SharedSuffix);
    Own->setLinkage(GlobalValue::ExternalLinkage);
    Own->setVisibility(GlobalValue::HiddenVisibility);
    Declared.setName(Own->getName());
  }
}

/// Calls in this file must reach the probes, whichever copy of a function the linker keeps. And a
/// function with a probe is no longer free of effects.
void keepProbesReachable(Module &M) {
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    F.removeFnAttr(Attribute::Memory);
    if (F.hasLinkOnceLinkage() || F.hasAvailableExternallyLinkage()) {
      F.setComdat(nullptr);
      F.setLinkage(GlobalValue::InternalLinkage);
    }
  }
}

void probe(const Region &Part, const Piece &Made, Instruction *Before, bool HasTwin) {
  const Function &Root = *Before->getFunction();
  StringRef Symbol = sourceFunction(Root).getName();
  addProbe({Made.Body, Before, Made.Inputs},
           json::Object{{"kind", KindNames[Part.Kind]},
                        {"line", Part.Line},
                        {"symbol", validUTF8(Symbol)},
                        {"function", validUTF8(displayName(Symbol, *Root.getParent()))},
                        {"outlined", isOutlined(Root)},
                        {"twin", HasTwin}});
}

Instruction *startOf(const Region &Part) {
  return Part.Before ? Part.Before->getTerminator()
                     : &*Part.Blocks.front()->getFirstNonPHIOrDbgOrAlloca();
}

} // namespace

void cutCulprit(Module &M) {
  std::vector<std::pair<Region, Piece>> Cut = cutPieces(M, "");
  std::unique_ptr<Module> Pieces = copyPieces(M);
  if (!TwinFile.empty() && !addTwins(*Pieces))
    reportError(M, "cannot take functions from '" + TwinFile + "'");
  shareStatics(M, *Pieces);
  SmallVector<Instruction *> Starts;
  for (auto &[Part, Made] : Cut)
    Starts.push_back(startOf(Part));
  bool Any = false;
  for (auto [Both, Start] : zip(Cut, Starts)) {
    auto &[Part, Made] = Both;
    const Function *Twin = twinOf(*Pieces, Made.Body->getName());
    if (TwinFile.empty() || (Twin && takeTheSame(*Twin, *Made.Body))) {
      probe(Part, Made, Start, Twin);
      Any = true;
    }
    Made.Body->eraseFromParent();
  }
  keepProbesReachable(M);
  if (Any)
    writeFile(M, "pieces.bc", [&](raw_ostream &Out) { WriteBitcodeToFile(*Pieces, Out, true); });
}

/// Twins leave no mechanism to switch off, so their controls are the good variant.
void makeVariant(Module &M, unsigned Variant) {
  if (Function *Trap = M.getFunction("llvm.trap"))
    Trap->replaceAllUsesWith(
        M.getOrInsertFunction("bmoa_dry_give_up", Trap->getFunctionType(), Trap->getAttributes())
            .getCallee());
  SmallVector<Function *> Pieces;
  for (Function &F : M)
    if (isPiece(F))
      Pieces.push_back(&F);
  for (Function *F : Pieces) {
    Function *Twin = Variant == BMOA_BAD ? nullptr : twinOf(M, F->getName());
    if (!F->getName().ends_with(TwinSuffix))
      makeThunk(Twin ? *Twin : *F, variantName(F->getName(), Variant));
  }
  for (Function *F : Pieces)
    if (F->use_empty())
      F->eraseFromParent();
    else
      F->setName(F->getName() + ".body." + Twine(Variant));
}

void extractPiece(Module &M, StringRef Name, StringRef Symbol) {
  Function *Wanted = M.getFunction(Name), *Twin = twinOf(M, Name);
  for (Function &F : make_early_inc_range(M))
    if (isPiece(F) && &F != Wanted && &F != Twin)
      F.eraseFromParent();
  removeTraces(M);
  for (GlobalVariable &Variable : M.globals())
    if (StringRef Own = Variable.getName(); Own.consume_back(SharedSuffix))
      Variable.setName(Own.str());
  if (Wanted)
    Wanted->setName(Symbol == "main" ? "main.part" : Symbol);
  if (Wanted && Twin)
    Twin->setName(Wanted->getName() + TwinSuffix);
}

} // namespace bmoa
