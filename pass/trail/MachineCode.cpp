// In the copy, the line of an instruction is its number. Machine instructions inherit it.
#include "trail/MachineCode.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/OptBisect.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/Regex.h"
#include "llvm/Target/TargetLoweringObjectFile.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace bmoa {
namespace {

/// By the names of x86's and AArch64's opcodes. Only those at floating-point operations are asked.
unsigned kindOfOpcode(StringRef Name) {
  static const std::pair<Regex, MachineCode::Kind> Patterns[] = {
      {Regex("^V?F[CN]?M(ADD|SUB|LA|LS|AD_|SB_)"), MachineCode::Fuse},
      {Regex("^V?(RCP|RSQRT)|^FR(ECP|SQRT)E"), MachineCode::Estimate},
      {Regex("^[VF]?SQRT"), MachineCode::Root},
      {Regex("^[VF]?DIV"), MachineCode::Divide},
      {Regex("^(V|FN?)?MUL"), MachineCode::Multiply},
      {Regex("^[VF]?H?(ADD|SUB)|^FABD"), MachineCode::Add}};
  for (const auto &[Pattern, Kind] : Patterns)
    if (Pattern.match(Name))
      return Kind;
  return 0;
}

class Findings {
public:
  explicit Findings(size_t Lines) : Kinds(Lines + 1) {}

  /// Before the machine combiner.
  void readSelection(const MachineFunction &F) {
    SelectedRegisters = F.getRegInfo().getNumVirtRegs();
    FusedEarly.clear();
    forEachOwn(F, [&](const MachineInstr &I) {
      if (kindOf(I) == MachineCode::Fuse)
        FusedEarly.insert(lineOf(I));
    });
  }

  void readResult(const MachineFunction &F) {
    // The combiner computes the inner result of a new grouping in a new register.
    auto IsRegrouped = [&](const MachineOperand &Input) {
      if (!Input.isReg() || !Input.getReg().isVirtual() ||
          Input.getReg() < Register::index2VirtReg(SelectedRegisters))
        return false;
      const MachineInstr *Inner = F.getRegInfo().getUniqueVRegDef(Input.getReg());
      return Inner && Inner->getFlag(MachineInstr::FmReassoc) &&
             kindOf(*Inner) & (MachineCode::Add | MachineCode::Multiply);
    };
    bool Estimates = forEachOwn(F, [&](const MachineInstr &I) {
      unsigned Kind = kindOf(I);
      if (Kind == MachineCode::Fuse)
        Kind |= FusedEarly.contains(lineOf(I)) ? 0 : MachineCode::LateFuse;
      else if (any_of(I.uses(), IsRegrouped))
        Kind |= MachineCode::Regroup;
      Kinds[lineOf(I)] |= Kind;
    });
    Functions[&F.getFunction()] = Estimates ? MachineCode::Estimate : 0;
  }

  std::vector<unsigned> Kinds;
  DenseMap<const Function *, unsigned> Functions;

private:
  static unsigned lineOf(const MachineInstr &I) {
    return I.getDebugLoc() ? I.getDebugLoc().getLine() : 0;
  }

  /// Leaves out an estimate and the steps that refine it, which stand at the line of its operand.
  /// Returns whether there was any.
  bool forEachOwn(const MachineFunction &F, function_ref<void(const MachineInstr &)> Visit) {
    DenseSet<std::pair<Register, unsigned>> Refined;
    for (const MachineBasicBlock &Block : F)
      for (const MachineInstr &I : Block) {
        auto IsRefined = [&](const MachineOperand &Input) {
          return Input.isReg() && Refined.contains({Input.getReg(), lineOf(I)});
        };
        if (kindOf(I) != MachineCode::Estimate && none_of(I.uses(), IsRefined))
          Visit(I);
        else
          for (const MachineOperand &Result : I.defs())
            Refined.insert({Result.getReg(), lineOf(I)});
      }
    return !Refined.empty();
  }

  unsigned kindOf(const MachineInstr &I) {
    if (any_of(I.operands(), [](const MachineOperand &Operand) {
          return Operand.isSymbol() && StringRef(Operand.getSymbolName()).starts_with("cbrt");
        }))
      return MachineCode::CubeRoot;
    if (I.isCall())
      return MachineCode::Call;
    auto [Kind, IsNew] = Opcodes.try_emplace(I.getOpcode());
    if (IsNew)
      Kind->second = kindOfOpcode(I.getMF()->getSubtarget().getInstrInfo()->getName(I.getOpcode()));
    return Kind->second;
  }

  DenseMap<unsigned, unsigned> Opcodes;
  unsigned SelectedRegisters = 0;
  DenseSet<unsigned> FusedEarly;
};

struct Observer : MachineFunctionPass {
  using Reader = void (Findings::*)(const MachineFunction &);
  Observer(Findings &Found, Reader Read) : MachineFunctionPass(ID), Found(Found), Read(Read) {}

  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.setPreservesAll();
    MachineFunctionPass::getAnalysisUsage(Usage);
  }
  bool runOnMachineFunction(MachineFunction &F) override {
    (Found.*Read)(F);
    return false;
  }

  static inline char ID = 0;
  Findings &Found;
  Reader Read;
};

/// Takes a target's passes up to the machine combiner, or without one up to register allocation.
class ShortPipeline : public legacy::PassManagerBase {
public:
  ShortPipeline(Findings &Found, TargetMachine &Target) : Found(Found), Target(Target) {}

  void add(Pass *Next) override {
    std::unique_ptr<Pass> Owned(Next);
    const void *Id = Next->getPassID();
    if (Ended)
      return;
    // That is otherwise left to the printer of assembly.
    if (Id == &MachineModuleInfoWrapperPass::ID)
      Target.getObjFileLowering()->Initialize(
          static_cast<MachineModuleInfoWrapperPass *>(Next)->getMMI().getContext(), Target);
    Ended = Id == &MachineCombinerID || Id == &PHIEliminationID;
    if (Ended)
      Passes.add(new Observer(Found, &Findings::readSelection));
    if (Id != &PHIEliminationID)
      Passes.add(Owned.release());
    if (Ended) {
      Passes.add(new Observer(Found, &Findings::readResult));
      Passes.add(createFreeMachineFunctionPass());
    }
  }

  void run(Module &M) {
    raw_null_ostream Nowhere;
    Passes.add(new TargetLibraryInfoWrapperPass(Target.getTargetTriple()));
    if (!Target.addPassesToEmitFile(*this, Nowhere, nullptr, CodeGenFileType::Null) && Ended)
      Passes.run(M);
  }

private:
  Findings &Found;
  TargetMachine &Target;
  legacy::PassManager Passes;
  bool Ended = false;
};

/// The real back end will have the same things to say.
struct Silence : DiagnosticHandler {
  bool handleDiagnostics(const DiagnosticInfo &) override { return true; }
};

/// Sanitizers split its blocks after the plugin has seen it.
bool isFinal(const Function &F) {
  return none_of(
      ArrayRef<Attribute::AttrKind>{Attribute::SanitizeAddress, Attribute::SanitizeHWAddress,
                                    Attribute::SanitizeMemory, Attribute::SanitizeThread},
      [&](Attribute::AttrKind Kind) { return F.hasFnAttribute(Kind); });
}

std::unique_ptr<Module> copyInto(LLVMContext &Context, const Module &M) {
  SmallString<0> Bitcode;
  raw_svector_ostream Out(Bitcode);
  WriteBitcodeToFile(M, Out, /*ShouldPreserveUseListOrder=*/true);
  return expectedToOptional(parseBitcodeFile({Bitcode, ""}, Context)).value_or(nullptr);
}

} // namespace

MachineCode::MachineCode(const Module &M, ArrayRef<const Function *> Functions,
                         const TargetMachine &Target) {
  const Triple &Processor = Target.getTargetTriple();
  // -opt-bisect-limit would count the passes of the copy.
  if (Functions.empty() || (!Processor.isX86() && !Processor.isAArch64()) ||
      M.getContext().getOptPassGate().isEnabled())
    return;
  LLVMContext Context;
  Context.setDiagnosticHandler(std::make_unique<Silence>());
  std::unique_ptr<Module> Copy = copyInto(Context, M);
  if (!Copy)
    return;
  StripDebugInfo(*Copy);

  DenseSet<const Function *> Wanted(Functions.begin(), Functions.end());
  DenseMap<const Function *, const Function *> Originals;
  std::vector<const Instruction *> Lines;
  DIBuilder Builder(*Copy);
  DIFile *File = Builder.createFile("copy", "");
  Builder.createCompileUnit(dwarf::DW_LANG_C, File, "", true, "", 0, "", DICompileUnit::NoDebug);
  DISubroutineType *Type = Builder.createSubroutineType(Builder.getOrCreateTypeArray({}));
  for (auto [F, Twin] : zip(M, *Copy)) {
    if (!Wanted.contains(&F) || !isFinal(F) ||
        F.getInstructionCount() != Twin.getInstructionCount()) {
      Twin.deleteBody();
      continue;
    }
    Originals[&Twin] = &F;
    Twin.setSubprogram(Builder.createFunction(File, F.getName(), "", File, 0, Type, 0,
                                              DINode::FlagZero, DISubprogram::SPFlagDefinition));
    for (auto [I, TwinOfI] : zip(instructions(F), instructions(Twin))) {
      Lines.push_back(&I);
      TwinOfI.setDebugLoc(DILocation::get(Context, Lines.size(), 0, Twin.getSubprogram()));
    }
  }
  Builder.finalize();

  std::unique_ptr<TargetMachine> Own(Target.getTarget().createTargetMachine(
      M.getTargetTriple(), Target.getTargetCPU(), Target.getTargetFeatureString(), Target.Options,
      Target.getRelocationModel(), Target.getCodeModel(), Target.getOptLevel()));
  Findings Found(Lines.size());
  ShortPipeline(Found, *Own).run(*Copy);
  for (auto [Twin, Kind] : Found.Functions)
    Kinds[Originals.lookup(Twin)] = Kind;
  for (auto [Index, I] : enumerate(Lines))
    if (unsigned Kind = Found.Kinds[Index + 1])
      Kinds[I] = Kind;
  for (auto [Index, I] : enumerate(Lines))
    if (unsigned Kind = Found.Kinds[Index + 1] & (Fuse | LateFuse | Divide | Root))
      credit(*I, Kind, 0);
}

/// An instruction that also negates, blends or masks stands at that step, not at the arithmetic.
void MachineCode::credit(const Value &V, unsigned Found, unsigned Depth) {
  constexpr unsigned MaxDepth = 3;
  if (Depth < MaxDepth && isa<UnaryOperator, SelectInst, ShuffleVectorInst, InsertElementInst,
                              ExtractElementInst, BitCastInst>(V))
    for (const Value *Operand : cast<Instruction>(V).operands())
      credit(*Operand, Found, Depth + 1);
  else if (isa<Instruction>(V) && !at(&V))
    Kinds[&V] = Found;
}

} // namespace bmoa
