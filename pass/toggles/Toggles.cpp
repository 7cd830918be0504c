#include "toggles/Toggles.h"

#include "Pipeline.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;

namespace bmoa {
namespace {

cl::list<std::string> PolicyFiles("bmoa-policy", cl::value_desc("file"),
                                  cl::desc("Switch floating-point mechanisms as this file says"));

bool usesFloatingPoint(const Function &F) {
  return any_of(instructions(F), touchesFloatingPoint);
}

constexpr StringLiteral CopyPolicies = "bmoa.copy-policies";

Error addCopies(const Module &M, Policy &Rules) {
  const NamedMDNode *Copies = M.getNamedMetadata(CopyPolicies);
  for (unsigned I = 0; Copies && I < Copies->getNumOperands(); ++I) {
    const MDNode *Copy = Copies->getOperand(I);
    std::vector<Entry> Entries;
    if (Error Bad = parsePolicy(cast<MDString>(Copy->getOperand(1))->getString(), "copy", Entries))
      return Bad;
    Rules.addCopy(mdconst::extract<ConstantInt>(Copy->getOperand(0))->getZExtValue(),
                  std::move(Entries));
  }
  return Error::success();
}

} // namespace

void setPolicyOfCopy(Module &M, unsigned Copy, StringRef Text) {
  LLVMContext &Context = M.getContext();
  Metadata *Fields[] = {ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(Context), Copy)),
                        MDString::get(Context, Text)};
  M.getOrInsertNamedMetadata(CopyPolicies)->addOperand(MDNode::get(Context, Fields));
}

bool Toggles::startPipeline(Module &M) {
  Vectorization.reset();
  Contraction.reset();
  Rules.reset();
  std::vector<std::string> Files(PolicyFiles.begin(), PolicyFiles.end());
  append_range(Files, ParameterFiles);
  std::vector<Entry> Entries;
  for (const std::string &File : Files)
    if (Error Bad = readPolicy(File, Entries)) {
      reportError(M, toString(std::move(Bad)));
      return false;
    }
  if (Entries.empty() && !M.getNamedMetadata(CopyPolicies))
    return false;

  Rules = std::make_unique<Policy>(std::move(Entries), M);
  if (Error Bad = addCopies(M, *Rules))
    reportError(M, toString(std::move(Bad)));
  if (!hasSourceLocations(M) && any_of(M, usesFloatingPoint) && !Rules->checkWithoutLocations()) {
    Rules.reset();
    return false;
  }
  trackOrigins(M);
  ContractionToggle::removeFences(M);
  setPermissions(M, *Rules);
  if (Rules->mentions(BMOA_CONSTANT_FOLDING))
    preventFolding(M, *Rules);
  if (Rules->mentions(BMOA_CONTRACTION))
    Contraction = std::make_unique<ContractionToggle>(M, *Rules);
  if (Rules->mentions(BMOA_VECTORIZATION))
    Vectorization = std::make_unique<VectorizationToggle>(*Rules);
  return true;
}

bool Toggles::runAlone(Module &M, StringRef File) {
  if (!File.empty())
    ParameterFiles.push_back(File.str());
  else if (PolicyFiles.empty())
    reportError(M, "the pass needs a policy, as in bmoa-policy<FILE>");
  if (!startPipeline(M))
    return false;
  finish(M, false);
  return true;
}

void Toggles::before(Vectorizer Which, Function &F, FunctionAnalysisManager &Analyses) {
  if (Vectorization)
    Vectorization->before(Which, F, Analyses);
}

void Toggles::after(Function &F, FunctionAnalysisManager &Analyses) {
  if (Vectorization)
    Vectorization->reveal(F, Analyses);
}

bool Toggles::finish(Module &M, bool PreLinkPhase) {
  bool BeforeLink = PreLinkPhase || isMarkedForLinkTime(M);
  if (Contraction)
    Contraction->fuseUnoptimized(M);
  // A linker's back end obeys the `contract` flag, and a fence would stop its vectorizers.
  if (Contraction && !BeforeLink)
    Contraction->addFences(M);
  if (Vectorization && BeforeLink)
    Vectorization->prepareForLink(M);
  if (Rules)
    Rules->remarkOnEntries();
  return Contraction || Vectorization;
}

} // namespace bmoa
