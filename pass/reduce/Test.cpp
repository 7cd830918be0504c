// Makes a test of a function and a recorded call: a main that makes the call and prints the result.
#include "Pipeline.h"
#include "Prepare.h"
#include "reduce/Call.h"
#include "reduce/Reduce.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/JSON.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace bmoa {
namespace {

/// Lanes may be left open, as long as something fills them. A dry run could not tell.
bool usesUndefined(const Instruction &I) {
  if (isa<InsertElementInst, ShuffleVectorInst, InsertValueInst>(I))
    return !isa<ShuffleVectorInst>(I) && isa<UndefValue>(I.getOperand(1));
  return any_of(I.operands(), [](const Use &Operand) {
    const auto *C = dyn_cast<Constant>(Operand);
    return C && (isa<UndefValue>(C) || C->containsUndefOrPoisonElement());
  });
}

bool canBeChecked(const Function &F) {
  return none_of(instructions(F), [](const Instruction &I) {
    return usesUndefined(I) || (isOpaque(I) && !I.isLifetimeStartOrEnd());
  });
}

/// Without the lines that a reader can do without, and that LLVM makes up again.
void printBriefly(const Module &M, raw_ostream &Out) {
  std::string Text, Kept;
  raw_string_ostream(Text) << M;
  for (StringRef Line : split(Text, '\n')) {
    StringRef Group = Line.starts_with("attributes ") ? Line.drop_front(10).split(" = ").first : "";
    if (Line.empty() || Line.starts_with(";") || Line.starts_with("source_filename") ||
        Line.starts_with("target datalayout") ||
        (Line.starts_with("declare") && Line.contains(" @llvm.")) ||
        (!Group.empty() && none_of(StringRef("\n ,"), [&](char Next) {
          return StringRef(Kept).contains((Group + Twine(Next)).str());
        })))
      continue;
    Kept += Line.starts_with(" ") ? Line : Line.rsplit("; preds = ").first.rtrim();
    Kept += '\n';
  }
  Out << Kept;
}

void printResult(IRBuilder<> &Builder, Value *Result, BmoaType Kind) {
  Module &M = *Builder.GetInsertBlock()->getModule();
  if (Kind == BMOA_TYPE_SIGNED)
    Result = Builder.CreateIntCast(Result, Builder.getInt64Ty(), !Result->getType()->isIntegerTy(1),
                                   "wide");
  else if (Kind != BMOA_TYPE_X87)
    Result = Builder.CreateFPExt(Result, Builder.getDoubleTy(), "wide");
  Constant *Text =
      ConstantDataArray::getString(M.getContext(), std::string(bmoa_result_format(Kind)) + "\n");
  auto *Format =
      new GlobalVariable(M, Text->getType(), true, GlobalValue::PrivateLinkage, Text, "format");
  auto *Signature = FunctionType::get(Builder.getInt32Ty(), Builder.getPtrTy(), true);
  Builder.CreateCall(M.getOrInsertFunction("printf", Signature), {Format, Result}, "printed");
}

/// With a twin, it calls that one if it gets an argument.
bool addMain(Function &F, const Call &Recorded, Probe &Check) {
  Module &M = *F.getParent();
  Memory Objects(M, Recorded);
  SmallVector<Value *> Arguments;
  for (Argument &Parameter : F.args())
    Arguments.push_back(Objects.constantOf(
        Parameter.getType(), Recorded.Values.lookup(Parameter.getName()), Parameter.getName()));
  Type *Observed = scalarType(M, BmoaType(Recorded.Result.type), Recorded.Result.size);
  // A function that has come to return its result writes nothing.
  bool Stores = Recorded.ResultAddress && any_of(instructions(F), IsaPred<StoreInst, MemIntrinsic>);
  Check.ResultAddress = Stores ? Objects.pointerTo(Recorded.ResultAddress, "result") : nullptr;
  Function *Twin = M.getFunction((F.getName() + TwinSuffix).str());
  if (is_contained(Arguments, nullptr) || !Observed || (Stores && !Check.ResultAddress) ||
      (Twin && Twin->getFunctionType() != F.getFunctionType()))
    return false;

  IRBuilder<> Builder(M.getContext());
  SmallVector<Type *> Parameters(Twin ? 1 : 0, Builder.getInt32Ty());
  Function *Main = Function::Create(FunctionType::get(Builder.getInt32Ty(), Parameters, false),
                                    GlobalValue::ExternalLinkage, "main", M);
  // Long vectors are passed in the registers that the processor has.
  if (any_of(F.getFunctionType()->subtypes(), [](const Type *T) { return T->isVectorTy(); }))
    copyProcessor(F, *Main);
  Builder.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Main));
  Value *Callee = &F;
  if (Twin) {
    Main->getArg(0)->setName("argc");
    Value *Asked = Builder.CreateICmpSGT(Main->getArg(0), Builder.getInt32(1), "strict");
    Callee = Builder.CreateSelect(Asked, Twin, &F, "callee");
  }
  CallInst *Made = Builder.CreateCall(F.getFunctionType(), Callee, Arguments);
  Made->setIsNoInline();
  if (!Made->getType()->isVoidTy())
    Made->setName("returned");
  Value *Result = Check.ResultAddress
                      ? Builder.CreateAlignedLoad(Observed, Check.ResultAddress, Align(), "stored")
                      : extractScalar(Builder, Made, Recorded.Result.offset);
  if (!Result || (Result->getType() != Observed &&
                  !(Result->getType()->isIntegerTy(1) && Observed->isIntegerTy(8))))
    return false;
  printResult(Builder, Result, BmoaType(Recorded.Result.type));
  Builder.CreateRet(Builder.getInt32(0));
  Check.Result = {Observed, Recorded.Result.offset, {}};
  return true;
}

void makeTest(Module &M, const Call &Recorded) {
  removeTraces(M);
  Function *F = testedFunction(M);
  Probe Check{};
  SmallVector<Function *> Bodies;
  for (Function &Body : M)
    if (!Body.isDeclaration()) {
      nameValues(Body);
      Bodies.push_back(&Body);
    }
  if (!F || !all_of(make_pointee_range(Bodies), canBeChecked) || !addMain(*F, Recorded, Check)) {
    reportError(M, "the call does not fit the function");
    return;
  }
  writeFile(M, "test.ll", [&](raw_ostream &Out) { printBriefly(M, Out); });
  for (Function *Body : Bodies) {
    Check.Body = Body;
    Check.Before = &*Body->getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
    Check.Inputs.assign(pointer_iterator(Body->arg_begin()), pointer_iterator(Body->arg_end()));
    addProbe(Check, {});
    // The probe does not return, so nothing after it needs to be compiled.
    changeToUnreachable(Check.Before);
    removeUnreachableBlocks(*Body);
  }
}

void runWithCall(Module &M, StringRef Step, const Call &Recorded) {
  if (Step == "main")
    makeTest(M, Recorded);
  else if (Step == "extract")
    extractPiece(M, Recorded.Piece, Recorded.Symbol);
  else if (Step == "narrow")
    narrowResult(M, Recorded.ResultAddress ? std::nullopt : std::optional(Recorded.Result.offset));
  else if (Step == "scalars")
    passScalars(M, [&](const Value &Pointer) { return Recorded.holdsResult(Pointer, M); });
  else
    reportError(M, "bmoa-reduce has no step '" + Step + "'");
}

} // namespace

bool runReduceStep(Module &M, StringRef Step) {
  auto [Name, Digits] = Step.split('=');
  unsigned Number = 0;
  to_integer(Digits, Number);
  if (Name == "cut")
    cutCulprit(M);
  else if (Name == "variant")
    makeVariant(M, Number);
  else if (Name == "tidy")
    tidy(M);
  else if (Name == "bare")
    makeBare(M);
  else if (Name == "earlier")
    returnEarlier(M, Number);
  else if (Name == "depth")
    limitDepth(M, Number);
  else if (Expected<Call> Recorded = Call::read("call.json"))
    runWithCall(M, Name, *Recorded);
  else
    reportError(M, toString(Recorded.takeError()));
  return true;
}

} // namespace bmoa
