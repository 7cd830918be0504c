#include "steps/Code.h"

#include "Prepare.h"
#include "Provenance.h"
#include "abi/steps.h"
#include "variants/Variants.h"

#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/ModuleSlotTracker.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace bmoa {
namespace {

/// Code that has lost its location may be anyone's.
bool mayBeOf(const DILocation *Location, StringRef Symbol) {
  for (const DILocation *At = Location; At; At = At->getInlinedAt())
    if (siteOf(*At).Symbol == Symbol)
      return true;
  return Symbol.empty() || !Location;
}

bool computes(const MachineInstr &I) {
  return I.getDesc().mayRaiseFPException() || I.getFlag(MachineInstr::FmReassoc) ||
         I.getFlag(MachineInstr::FmArcp) || I.getFlag(MachineInstr::FmAfn);
}

bool onlyFetches(const Instruction &I) {
  return isa<LoadInst, InsertElementInst, ExtractElementInst, ShuffleVectorInst>(I);
}

uint64_t digestOf(const MachineFunction &Machine) {
  uint64_t Digest = 1;
  for (const MachineBasicBlock &Block : Machine)
    for (const MachineInstr &I : make_filter_range(Block, computes)) {
      Digest = Digests::mix(Digest, I.getOpcode());
      for (const MachineOperand &Operand : I.operands())
        Digest = Digests::mix(Digest, Operand.isReg() ? Operand.getReg().id() : 0);
    }
  return Digest;
}

uint64_t digestOf(const Function &F) {
  DenseMap<const Value *, unsigned> Numbers;
  for (const Argument &Parameter : F.args())
    Numbers.try_emplace(&Parameter, Numbers.size() + 1);
  for (const Instruction &I : make_filter_range(instructions(F), touchesFloatingPoint))
    Numbers.try_emplace(&I, Numbers.size() + 1);
  Digests Constants;
  uint64_t Digest = 0;
  for (const Instruction &I : make_filter_range(instructions(F), touchesFloatingPoint)) {
    Digest = Digests::mix(Digest, I.getOpcode());
    for (const Value *Operand : I.operands())
      Digest = Digests::mix(Digest, isa<ConstantData, Function>(Operand)
                                        ? Constants.of(*cast<Constant>(Operand))
                                        : Numbers.lookup(Operand));
  }
  return Digest;
}

/// Metadata and attribute groups are numbered anew by each pass, and the rest is only long.
std::string withoutClutter(std::string Line) {
  static const std::pair<Regex, StringRef> Rules[] = {
      {Regex("^ +|, ![a-z].*| #[0-9]+| :: \\(.*"), ""},
      {Regex("nofpexcept |, implicit \\$(mxcsr|fpcr)|\\(tied-def [0-9]+\\)"), ""},
      {Regex("noundef |nofpclass\\([a-z ]*\\) "), ""},
      {Regex("nnan ninf nsz arcp contract afn reassoc"), "fast"}};
  for (const auto &[Pattern, Replacement] : Rules)
    while (Pattern.match(Line))
      Line = Pattern.sub(Replacement, Line);
  return Line;
}

void printLine(raw_ostream &Out, const std::string &Line, bool IsMarked,
               const DILocation *Location) {
  Out << "  " << withoutClutter(Line);
  if (IsMarked && Location && Location->getLine())
    Out << BMOA_STEPS_MARK << sys::path::filename(Location->getFilename()) << ":"
        << Location->getLine();
  else if (IsMarked)
    Out << BMOA_STEPS_MARK << "no line";
  Out << "\n";
}

void print(raw_ostream &Out, const MachineFunction &Machine, StringRef Symbol) {
  ModuleSlotTracker Slots(Machine.getFunction().getParent(), false);
  Slots.incorporateFunction(Machine.getFunction());
  for (const MachineBasicBlock &Block : Machine) {
    Out << "bb." << Block.getNumber() << ":\n";
    for (const MachineInstr &I : Block) {
      if (I.isDebugInstr())
        continue;
      std::string Line;
      raw_string_ostream Text(Line);
      I.print(Text, Slots, /*IsStandalone=*/false, /*SkipOpers=*/false, /*SkipDebugLoc=*/true,
              /*AddNewLine=*/false, Machine.getSubtarget().getInstrInfo());
      printLine(Out, Line, computes(I) && mayBeOf(I.getDebugLoc(), Symbol), I.getDebugLoc());
    }
  }
}

void print(raw_ostream &Out, Function &F, StringRef Symbol) {
  nameValues(F);
  ModuleSlotTracker Slots(F.getParent(), false);
  for (const BasicBlock &Block : F) {
    Out << Block.getName() << ":\n";
    for (const Instruction &I : Block) {
      if (isMarker(I))
        continue;
      std::string Line;
      raw_string_ostream Text(Line);
      I.print(Text, Slots);
      printLine(Out, Line,
                touchesFloatingPoint(I) && !onlyFetches(I) && mayBeOf(I.getDebugLoc(), Symbol),
                I.getDebugLoc());
    }
  }
}

} // namespace

bool Code::holds(StringRef Symbol) const {
  bool IsOwn = Symbol.empty() || siteOf(IR).Symbol == Symbol;
  return any_of(instructions(IR), [&](const Instruction &I) {
    return touchesFloatingPoint(I) &&
           (IsOwn || (I.getDebugLoc() && mayBeOf(I.getDebugLoc(), Symbol)));
  });
}

uint64_t Code::digest() const {
  return Machine ? digestOf(*Machine) : digestOf(IR);
}

unsigned Code::operations() const {
  return count_if(instructions(IR), isFloatingPointOperation);
}

std::string Code::text(StringRef Symbol) const {
  std::string Text;
  raw_string_ostream Out(Text);
  Out << "@" << IR.getName() << "\n";
  // The locations in a body that OpenMP has outlined name that body.
  StringRef Author = siteOf(IR).Symbol == Symbol ? "" : Symbol;
  if (Machine)
    print(Out, *Machine, Author);
  else
    print(Out, IR, Author);
  return Text;
}

} // namespace bmoa
