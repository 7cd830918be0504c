#include "trace/Points.h"

#include "Pipeline.h"
#include "Prepare.h"
#include "Provenance.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace bmoa {
namespace {

const Function *calleeOf(const CallBase &Call) {
  return dyn_cast<Function>(Call.getCalledOperand()->stripPointerCastsAndAliases());
}

/// Whether it calls code that this module does not have.
bool leavesModule(const CallBase &Call) {
  return !calleeOf(Call) || calleeOf(Call)->isDeclaration();
}

const CallBase *asPlainCall(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return Call && !isa<IntrinsicInst>(I) && !Call->isInlineAsm() && !Call->isMustTailCall() &&
                 !Call->doesNotReturn()
             ? Call
             : nullptr;
}

/// An intrinsic and the function of libm that it stands for get one name.
std::string nameOfCall(const CallBase &Call) {
  const Function *Callee = calleeOf(Call);
  if (!Callee)
    return "a function pointer";
  if (!Callee->isIntrinsic())
    return displayName(Callee->getName(), *Call.getModule());
  StringRef Name = Intrinsic::getBaseName(Callee->getIntrinsicID());
  Name.consume_front("llvm.");
  Name.consume_front("experimental.constrained.");
  const Type *T = Call.getArgOperand(0)->getType()->getScalarType();
  return (Name + (!isMathCall(Call) || T->isDoubleTy() ? "" : T->isFloatTy() ? "f" : "l")).str();
}

std::string nameOfOperation(const Instruction &I) {
  if (const auto *Call = dyn_cast<CallBase>(&I))
    return nameOfCall(*Call);
  if (const auto *Comparison = dyn_cast<FCmpInst>(&I))
    return ("fcmp " + CmpInst::getPredicateName(Comparison->getPredicate())).str();
  return I.getOpcodeName();
}

void addOperands(Point &P, iterator_range<Use *> Operands) {
  unsigned Bytes = 0;
  for (Use &Operand : Operands) {
    std::optional<Shape> Form = shapeOf(Operand->getType(), false);
    if (Form && Bytes + Form->bytes() <= BMOA_OPERAND_BYTES) {
      Bytes += Form->bytes();
      P.Operands.push_back(&Operand);
    } else if (Operand->getType()->isPointerTy() && P.Pointers.size() < BMOA_TRACE_ADDRESSES) {
      P.Pointers.push_back(&Operand);
    }
  }
}

void addOperation(Instruction &I, std::vector<Point> &Points) {
  if (isa<AtomicRMWInst>(I) || !shapeOf(I.getType(), false))
    return;
  BmoaSiteKind Kind = isa<FPToSIInst, FPToUIInst>(I)                        ? BMOA_SITE_CONVERSION
                      : isMathCall(I) || I.getOpcode() == Instruction::FRem ? BMOA_SITE_MATH
                                                                            : BMOA_SITE_OPERATION;
  Point P{Kind, &I, nameOfOperation(I), nullptr, true, {}, {}};
  addOperands(P, isa<CallBase>(I) ? cast<CallBase>(I).args() : I.operands());
  P.Pointers.clear();
  Points.push_back(std::move(P));
}

/// A value is also looked at where it is only passed on: from memory, where a library may have left
/// it, and out of a function, where different code comes to the same place again.
void addMove(Use &Moved, const Twine &Operation, std::vector<Point> &Points) {
  Type *T = Moved->getType();
  if (holdsFloatingPoint(T) && !T->isVectorTy() && shapeOf(T, false))
    Points.push_back({BMOA_SITE_MOVE,
                      cast<Instruction>(Moved.getUser()),
                      Operation.str(),
                      &Moved,
                      true,
                      {&Moved},
                      {}});
}

void addCall(CallBase &Call, const Functions &Traced, std::vector<Point> &Points) {
  bool HasNumber = holdsFloatingPoint(Call.getType());
  for (Use &Argument : Call.args())
    if (isa<LoadInst>(Argument) || (leavesModule(Call) && !HasNumber))
      addMove(Argument, "argument of " + nameOfCall(Call), Points);
  Point P{BMOA_SITE_FRAME, &Call, nameOfCall(Call), nullptr, false, {}, {}};
  if (leavesModule(Call)) {
    P.Kind = BMOA_SITE_CALL;
    if (!Call.getFunctionType()->isVarArg())
      addOperands(P, Call.args());
    // Other integers are mostly counts and handles, which may differ.
    P.HasResult = shapeOf(Call.getType(), false) &&
                  (HasNumber || (touchesFloatingPoint(Call) && P.Pointers.empty() &&
                                 !Call.getFunctionType()->isVarArg()));
  }
  if (leavesModule(Call) || Traced.contains(calleeOf(Call)))
    Points.push_back(std::move(P));
}

void addPoints(Instruction &I, const Functions &Traced, std::vector<Point> &Points) {
  bool WritesThroughPointer = asPlainCall(I) && any_of(cast<CallBase>(I).args(), [](const Use &U) {
                                return U->getType()->isPointerTy();
                              });
  if (isFloatingPointOperation(I) && !WritesThroughPointer &&
      !(isa<CallBase>(I) && cast<CallBase>(I).isMustTailCall()))
    addOperation(I, Points);
  else if (asPlainCall(I))
    addCall(cast<CallBase>(I), Traced, Points);
  else if (isa<StoreInst>(I) && isa<LoadInst>(I.getOperand(0)))
    addMove(I.getOperandUse(0), "copy", Points);
  else if (isa<ReturnInst>(I) && I.getNumOperands() && !I.getParent()->getTerminatingMustTailCall())
    addMove(I.getOperandUse(0), "return", Points);
}

json::Value describeValue(const Point &P, const Value &V) {
  Shape Form = shapeOf(V.getType(), P.isUnsigned()).value_or(Shape{});
  return json::Array{static_cast<int>(Form.Type), Form.Lanes, Form.LaneBytes,
                     isa<Constant>(V) && !isa<UndefValue>(V)};
}

/// Leaves out what differs between builds of one source: folders, symbols and types of integers.
std::string identityOf(const Point &P) {
  Site Where = siteOf(*P.At);
  std::string Identity;
  raw_string_ostream Out(Identity);
  Out << (Where.Line ? sys::path::filename(Where.path()).str() : displayName(Where.Symbol)) << ':'
      << Where.Line << ':' << Where.Column << ' ' << P.Kind << P.Operation;
  unsigned OperandBytes = 0;
  for (const Use *Operand : P.Operands)
    OperandBytes += shapeOf(Operand->get()->getType(), false).value_or(Shape{}).bytes();
  Shape Form = P.result() ? shapeOf(P.result()->getType(), false).value_or(Shape{}) : Shape{};
  Out << ' ' << Form.Type << ' ' << Form.bytes() << ' ' << OperandBytes << ' ' << P.Pointers.size();
  return Identity;
}

/// Points of one identity, as from a macro, are numbered. They match another build's only if that
/// has as many.
void assignKeys(std::vector<Point> &Points) {
  StringMap<SmallVector<Point *, 1>> Alike;
  for (Point &P : Points)
    Alike[identityOf(P)].push_back(&P);
  for (const auto &[Identity, Group] : Alike)
    for (auto [Number, P] : enumerate(Group))
      P->Key = xxh3_64bits((Identity + " " + Twine(Number) + "/" + Twine(Group.size())).str()) | 1;
}

} // namespace

Functions functionsToTrace(const Module &M) {
  Functions Traced;
  SmallVector<const Function *> Waiting;
  DenseMap<const Function *, SmallVector<const Function *>> Callers;
  for (const Function &F : M)
    for (const Instruction &I : instructions(F)) {
      const CallBase *Call = asPlainCall(I);
      if (touchesFloatingPoint(I) || (Call && leavesModule(*Call)))
        Waiting.push_back(&F);
      else if (Call)
        Callers[calleeOf(*Call)].push_back(&F);
    }
  while (!Waiting.empty())
    if (const Function *F = Waiting.pop_back_val(); canInstrument(*F) && Traced.insert(F).second)
      append_range(Waiting, Callers[F]);
  return Traced;
}

std::vector<Point> findPoints(Function &F, const Functions &Traced) {
  std::vector<Point> Points;
  for (Instruction &I : instructions(F))
    addPoints(I, Traced, Points);
  assignKeys(Points);
  return Points;
}

json::Value describePoint(const Point &P) {
  const Module &M = *P.At->getModule();
  Site Where = siteOf(*P.At);
  json::Array Operands;
  for (const Use *Operand : P.Operands)
    Operands.push_back(describeValue(P, *Operand->get()));
  return json::Object{{"key", utohexstr(P.Key)},
                      {"kind", static_cast<int>(P.Kind)},
                      {"operation", validUTF8(P.Operation)},
                      {"function", validUTF8(displayName(Where.Symbol, M))},
                      {"symbol", validUTF8(Where.Symbol)},
                      {"file", validUTF8(sourcePath(Where, M))},
                      {"line", Where.Line},
                      {"result", P.result() ? describeValue(P, *P.result()) : nullptr},
                      {"operands", std::move(Operands)},
                      {"pointers", P.Pointers.size()}};
}

} // namespace bmoa
