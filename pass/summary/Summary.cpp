#include "summary/Summary.h"

#include "Pipeline.h"
#include "summary/NormalIR.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/JSON.h"
#include "llvm/TargetParser/Triple.h"

#include <map>

using namespace llvm;

namespace bmoa {
namespace {

cl::opt<std::string> SummaryFile("bmoa-summary", cl::value_desc("file"),
                                 cl::desc("Write each function's floating-point summary"));
cl::opt<bool> WithIR("bmoa-summary-ir", cl::desc("Add the normalized IR to -bmoa-summary"));

/// Attributes that change results and that no flag on an instruction repeats.
constexpr StringLiteral ValueAttributes[] = {"denormal-fp-math", "denormal-fp-math-f32",
                                             "reciprocal-estimates"};

bool computes(const Function &F) {
  return any_of(instructions(F), touchesFloatingPoint);
}

/// The gate compiles with -g to learn the types of parameters, which clang keeps apart. Tracking
/// where variables live would only cost time.
void dropVariableLocations(Module &M) {
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (F.getSubprogram() && F.getSubprogram()->isOptimized())
        I.dropDbgRecords();
}

bool isExplicitFMA(const Operation &Op) {
  StringRef Name = Op.Name;
  return Op.Kind == Operation::Call &&
         (Name == "fma" || Name.ends_with(".fma") || Name.contains(".vfmadd") ||
          Name.contains("sve.fmla") || Name.contains("sve.fmad"));
}

/// What the optimizer learnt of a local function's arguments from its callers, and may rely on.
std::string assumptionsOf(const Function &F) {
  SmallVector<std::string> Facts;
  for (const Argument &A : F.args())
    for (Attribute::AttrKind Kind : {Attribute::Range, Attribute::NoFPClass})
      if (F.hasLocalLinkage() && A.hasAttribute(Kind))
        Facts.push_back(utostr(A.getArgNo() + 1) + " " + A.getAttribute(Kind).getAsString());
  return join(Facts, "; ");
}

json::Object toJSON(const Site &Where, const Module &M) {
  return json::Object{{"file", validUTF8(sourcePath(Where, M))}, {"line", Where.Line}};
}

/// Parts name their file by its place in `Files`, which keeps the summary quick to read.
json::Array toJSON(const Dataflow &Flow, const Module &M, json::Array &Files) {
  DenseMap<const DIFile *, size_t> Numbers;
  json::Array Statements;
  for (const Statement &Line : Flow.Statements) {
    json::Array Parts;
    for (const auto &[Text, Where] : Line.Parts) {
      auto [Number, IsNew] = Numbers.try_emplace(Where.File, Files.size());
      if (IsNew)
        Files.push_back(validUTF8(sourcePath(Where, M)));
      Parts.push_back(json::Array{validUTF8(Text), Number->second, Where.Line});
    }
    Statements.push_back(json::Object{{"text", validUTF8(Line.Text)}, {"parts", std::move(Parts)}});
  }
  return Statements;
}

} // namespace

struct Summaries::Summary {
  std::map<StringRef, std::string> Settings;
  std::map<StringRef, std::vector<Site>> Sites{
      {"fma", {}}, {"fmuladd", {}}, {"contractable", {}}, {"forbidden", {}}};
  unsigned VectorOperations = 0;
  Dataflow Flow;

  json::Object toJSON(const Function &F) const {
    const Module &M = *F.getParent();
    json::Object Object = bmoa::toJSON(siteOf(F), M), SettingsObject, SitesObject;
    for (const auto &[Name, Value] : Settings)
      SettingsObject[Name] = validUTF8(Value);
    for (const auto &[Kind, Places] : Sites)
      SitesObject[Kind] =
          json::Array(map_range(Places, [&](Site S) { return json::Value(bmoa::toJSON(S, M)); }));
    json::Array Files;
    Object["symbol"] = validUTF8(GlobalValue::dropLLVMManglingEscape(F.getName()));
    // Snapshots and settings must tell the lambdas of one function apart.
    Object["name"] =
        validUTF8(isFortran(M) ? displayName(F.getName(), M) : demangledName(F.getName()));
    Object["settings"] = std::move(SettingsObject);
    Object["sites"] = std::move(SitesObject);
    Object["vector_operations"] = VectorOperations;
    Object["dataflow"] = bmoa::toJSON(Flow, M, Files);
    Object["files"] = std::move(Files);
    Object["unfused"] = utohexstr(uint32_t(Flow.Unfused), true, 8);
    Object["ungrouped"] = utohexstr(uint32_t(Flow.Ungrouped), true, 8);
    return Object;
  }
};

bool Summaries::start(Module &M) {
  if (SummaryFile.empty())
    return false;
  Sources = digestSources(M);
  trackOrigins(M);
  if (!isFortran(M))
    dropVariableLocations(M);
  for (const Function &F : M)
    for (const Instruction &I : instructions(F))
      if (isa<BinaryOperator>(I) && isa<FPMathOperator>(I) && !I.hasAllowContract() &&
          siteOf(I).Line)
        Uncontracted.emplace(siteOf(I).Symbol, siteOf(I).Line);
  return true;
}

Dataflow Summaries::dataflowOf(Function &F, TargetLibraryInfo &Library) const {
  Dataflow Flow;
  auto Read = [&](Function &Body) { Flow = listTerms(collectTerms(Body, Target, Library)); };
  if (F.hasOptNone())
    withVariablesPromoted(F, Read);
  else
    Read(F);
  return Flow;
}

void Summaries::readLoops(Function &F, FunctionAnalysisManager &Analyses) {
  if (!SummaryFile.empty() && !F.hasOptNone() && computes(F))
    BeforeVectorizers[F.getName()] = dataflowOf(F, Analyses.getResult<TargetLibraryAnalysis>(F));
}

void Summaries::count(const Instruction &I, Summary &Result) const {
  Operands Inputs;
  std::optional<Operation> Op = operationOf(I, Inputs);
  if (!Op)
    return;
  Site Where = siteOf(I);
  Result.VectorOperations += I.getType()->isVectorTy();
  if (isExplicitFMA(*Op))
    Result.Sites["fma"].push_back(Where);
  else if (Op->Kind == Operation::Call && StringRef(Op->Name).ends_with("fmuladd"))
    Result.Sites["fmuladd"].push_back(Where);
  if (const Instruction *Product = Target.fusibleProduct(I)) {
    Result.Sites["contractable"].push_back(Where);
    auto IsForbidden = [&](const Site &S) { return Uncontracted.count({S.Symbol.str(), S.Line}); };
    if (IsForbidden(Where) || IsForbidden(siteOf(*Product)))
      Result.Sites["forbidden"].push_back(Where);
  }
}

Summaries::Summary Summaries::summarize(Function &F, TargetLibraryInfo &Library) {
  Summary Result;
  if (!computes(F))
    return Result;
  std::set<StringRef> Routines;
  for (const Instruction &I : instructions(F)) {
    count(I, Result);
    Routines.insert(vectorRoutineOf(I, Library));
  }
  Routines.erase("");
  std::string Flags = flagsOf(F);
  Result.Settings = {{"flags", Flags}, {"vector-routines", join(Routines, " ")}};
  if (Triple Platform(F.getParent()->getTargetTriple()); Platform.getArch())
    Result.Settings.insert({{"processor", Triple::getArchTypeName(Platform.getArch()).str()},
                            {"fma-instructions", Target.hasFMA(F) ? "yes" : "no"}});
  for (StringRef Name : ValueAttributes)
    Result.Settings[Name] = F.getFnAttribute(Name).getValueAsString().str();
  for (auto Setting = Result.Settings.begin(); Setting != Result.Settings.end();)
    Setting = Setting->second.empty() ? Result.Settings.erase(Setting) : std::next(Setting);

  auto Early = BeforeVectorizers.find(F.getName());
  bool IsExact = Flags.empty() && Routines.empty() && Result.Sites["contractable"].empty();
  Result.Flow =
      IsExact && Early != BeforeVectorizers.end() ? Early->second : dataflowOf(F, Library);
  if (Early != BeforeVectorizers.end()) {
    Result.Flow.Unfused = Early->second.Unfused;
    Result.Flow.Ungrouped = Early->second.Ungrouped;
  }
  return Result;
}

void Summaries::write(Module &M, ModuleAnalysisManager &Analyses) {
  if (SummaryFile.empty())
    return;
  auto &PerFunction = Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  StringMap<std::string> IR = WithIR ? normalizedIR(M) : StringMap<std::string>();
  json::Array Functions;
  for (Function &F : M) {
    if (F.isDeclarationForLinker())
      continue;
    json::Object Entry = summarize(F, PerFunction.getResult<TargetLibraryAnalysis>(F)).toJSON(F);
    if (auto Source = Sources.find(F.getName()); Source != Sources.end()) {
      Entry["source"] = utohexstr(Source->second.Digest, true, 16);
      Entry["relaxed"] = Source->second.IsRelaxed;
      Entry["may_contract"] = Source->second.MayContract || Target.fusesWithoutFlags();
    }
    if (std::string Facts = assumptionsOf(F); !Facts.empty())
      Entry["assumes"] = Facts;
    if (WithIR)
      Entry["ir"] = validUTF8(IR[F.getName()]);
    Functions.push_back(std::move(Entry));
  }
  writeFile(M, SummaryFile,
            [&](raw_ostream &Out) { Out << json::Value(std::move(Functions)) << "\n"; });
}

void Summaries::print(Function &F, FunctionAnalysisManager &Analyses, raw_ostream &Out) {
  Summary Result = Summaries(Target).summarize(F, Analyses.getResult<TargetLibraryAnalysis>(F));
  Out << "function " << F.getName() << "\n";
  for (const auto &[Name, Value] : Result.Settings)
    Out << "  " << Name << ": " << Value << "\n";
  Out << "  counts:";
  for (StringRef Kind : {"fma", "fmuladd", "contractable"})
    Out << " " << Kind << "=" << Result.Sites[Kind].size();
  Out << " vector=" << Result.VectorOperations << "\n";
  for (const Statement &Line : Result.Flow.Statements)
    Out << "    " << Line.Text << "\n";
}

} // namespace bmoa
