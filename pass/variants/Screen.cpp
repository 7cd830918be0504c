// Lets one program stand for many variants. -bmoa-screen=FILE names a JSON order:
//
//   {"unit": N, "entries": [SYMBOL...], "helpers": [SYMBOL...],
//    "copies": [{"id": N, "entry": SYMBOL, "policy": TEXT}...]}
//
// Without copies the result is the *base*: the whole unit, in which each entry first looks whether
// a copy stands in for it. With copies it is an *add-on* to that base, which holds only them. A
// copy has its own policy, and its own copies of the helpers that it calls. A run uses copy N if
// character N of BMOA_SCREEN is '1'.
#include "Pipeline.h"
#include "Provenance.h"
#include "abi/abi.h"
#include "toggles/Toggles.h"
#include "variants/Variants.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace bmoa {
namespace {

cl::opt<std::string> OrderFile("bmoa-screen", cl::value_desc("file"),
                               cl::desc("Make a base or an add-on of a screening build"));

struct Copy {
  int Id = 0;
  std::string Entry, Policy;
};

struct Order {
  int Unit = 0;
  std::vector<std::string> Entries, Helpers;
  std::vector<Copy> Copies;
};

bool fromJSON(const json::Value &Value, Copy &Result, json::Path Where) {
  json::ObjectMapper Fields(Value, Where);
  return Fields && Fields.map("id", Result.Id) && Fields.map("entry", Result.Entry) &&
         Fields.map("policy", Result.Policy);
}

bool fromJSON(const json::Value &Value, Order &Result, json::Path Where) {
  json::ObjectMapper Fields(Value, Where);
  return Fields && Fields.map("unit", Result.Unit) && Fields.map("entries", Result.Entries) &&
         Fields.map("helpers", Result.Helpers) && Fields.map("copies", Result.Copies);
}

Expected<Order> readOrder() {
  auto Buffer = MemoryBuffer::getFile(OrderFile);
  if (!Buffer)
    return errorCodeToError(Buffer.getError());
  return json::parse<Order>((*Buffer)->getBuffer());
}

void keepOutOfLine(Function &F) {
  F.removeFnAttr(Attribute::AlwaysInline);
  F.addFnAttr(Attribute::NoInline);
}

/// A screen is compiled to machine code, whatever the front end has prepared for.
void dropLinkTimeMark(Module &M) {
  NamedMDNode *Flags = M.getModuleFlagsMetadata();
  if (!Flags)
    return;
  SmallVector<MDNode *> All(Flags->operands());
  Flags->clearOperands();
  for (MDNode *Flag : All)
    if (!Flag->getOperand(1).equalsStr("EnableSplitLTOUnit"))
      Flags->addOperand(Flag);
}

class Screen {
public:
  Screen(Module &M, const Order &Wanted) : M(M), Wanted(Wanted) {
    for (const std::string &Symbol : Wanted.Entries)
      if (Function *F = M.getFunction(Symbol); F && !F->isDeclaration() && !F->isVarArg())
        Slots[F] = addSlot();
    for (const std::string &Symbol : Wanted.Helpers)
      if (const Function *F = M.getFunction(Symbol))
        Helpers.insert(F);
  }

  void makeBase() {
    shareSymbols();
    for (auto [Entry, Slot] : Slots) {
      keepOutOfLine(*Entry);
      divert(*Entry, *Slot);
    }
  }

  void makeAddOn() {
    SmallVector<GlobalObject *> OfBase(make_pointer_range(M.global_objects()));
    SmallVector<std::tuple<int, GlobalVariable *, Function *>> Made;
    for (const Copy &Next : Wanted.Copies) {
      Function *Entry = M.getFunction(Next.Entry);
      if (GlobalVariable *Slot = Slots.lookup(Entry))
        Made.emplace_back(Next.Id, Slot, copyWithHelpers(*Entry, Next));
    }
    shareSymbols();
    dropAliases();
    for (GlobalObject *Object : OfBase)
      leaveToBase(*Object);
    M.setModuleInlineAsm("");
    addSwitchboard(Made);
  }

private:
  GlobalVariable *addSlot() {
    PointerType *Pointer = PointerType::get(M.getContext(), 0);
    return new GlobalVariable(M, Pointer, false, GlobalValue::InternalLinkage,
                              ConstantPointerNull::get(Pointer), "slot");
  }

  /// Base and add-ons come from the same module, so numbering gives both the same names.
  void shareSymbols() {
    unsigned Number = 0;
    auto Share = [&](GlobalObject &Object) {
      Object.setName(Object.getName() + BMOA_SCREEN_MARK + "unit" + Twine(Wanted.Unit) + "." +
                     Twine(Number++));
      Object.setLinkage(GlobalValue::ExternalLinkage);
      Object.setVisibility(GlobalValue::HiddenVisibility);
      Object.setComdat(nullptr);
    };
    for (GlobalVariable &Variable : M.globals())
      if (Variable.hasLocalLinkage() && !(Variable.isConstant() && Variable.hasGlobalUnnamedAddr()))
        Share(Variable);
    // An inline function too, or the linker might take another unit's, which has no slot.
    for (Function *Entry : make_first_range(Slots))
      if (Entry->isDiscardableIfUnused())
        Share(*Entry);
  }

  /// Starts the function with `if (Slot) return Slot(arguments);`.
  static void divert(Function &F, GlobalVariable &Slot) {
    BasicBlock &Entry = F.getEntryBlock();
    BasicBlock *Body = Entry.splitBasicBlock(Entry.getFirstNonPHIOrDbgOrAlloca());
    BasicBlock *Detour = BasicBlock::Create(F.getContext(), "", &F);
    Entry.getTerminator()->eraseFromParent();
    IRBuilder<> Builder(&Entry);
    if (DISubprogram *Scope = F.getSubprogram())
      Builder.SetCurrentDebugLocation(DILocation::get(F.getContext(), Scope->getLine(), 0, Scope));
    Value *StandIn = Builder.CreateLoad(Builder.getPtrTy(), &Slot);
    Builder.CreateCondBr(Builder.CreateIsNotNull(StandIn), Detour, Body);

    Builder.SetInsertPoint(Detour);
    CallInst *Call = Builder.CreateCall(F.getFunctionType(), StandIn,
                                        SmallVector<Value *>(make_pointer_range(F.args())));
    Call->setCallingConv(F.getCallingConv());
    Call->setAttributes(F.getAttributes().removeFnAttributes(F.getContext()));
    Builder.CreateRet(Call->getType()->isVoidTy() ? nullptr : Call);
  }

  /// A helper that is called, or a body that OpenMP has outlined.
  bool goesWithItsUser(const Use &Operand, const Function &Used) const {
    const auto *Call = dyn_cast<CallBase>(Operand.getUser());
    return !Used.isDeclaration() &&
           (isOutlined(Used) || (Helpers.contains(&Used) && Call && Call->isCallee(&Operand)));
  }

  static Function *copyOf(Function &Original, int Id) {
    ValueToValueMapTy Unused;
    Function *Clone = CloneFunction(&Original, Unused);
    Clone->setName(Original.getName() + BMOA_SCREEN_MARK + Twine(Id));
    Clone->setLinkage(GlobalValue::InternalLinkage);
    Clone->setComdat(nullptr);
    markAsCopy(*Clone, Original, Id);
    return Clone;
  }

  Function *copyWithHelpers(Function &Entry, const Copy &Next) {
    setPolicyOfCopy(M, Next.Id, Next.Policy);
    Function *Root = copyOf(Entry, Next.Id);
    keepOutOfLine(*Root);
    DenseMap<Function *, Function *> Clones;
    for (SmallVector<Function *> Pending{Root}; !Pending.empty();) {
      for (Instruction &I : instructions(*Pending.pop_back_val())) {
        for (Use &Operand : I.operands()) {
          auto *Used = dyn_cast<Function>(Operand->stripPointerCastsAndAliases());
          if (!Used || !goesWithItsUser(Operand, *Used))
            continue;
          Function *&Clone = Clones[Used];
          if (!Clone)
            Pending.push_back(Clone = copyOf(*Used, Next.Id));
          Operand.set(Clone);
        }
      }
    }
    return Root;
  }

  /// They cannot outlive the bodies behind them.
  void dropAliases() {
    for (GlobalAlias &Alias : make_early_inc_range(M.aliases())) {
      Alias.replaceAllUsesWith(Alias.getAliasee());
      Alias.eraseFromParent();
    }
    for (GlobalIFunc &Chosen : make_early_inc_range(M.ifuncs())) {
      Function *Declaration = Function::Create(cast<FunctionType>(Chosen.getValueType()),
                                               GlobalValue::ExternalLinkage, "", M);
      Declaration->takeName(&Chosen);
      Chosen.replaceAllUsesWith(Declaration);
      Chosen.eraseFromParent();
    }
  }

  /// What can be inlined or folded stays visible, but only the base emits it.
  void leaveToBase(GlobalObject &Object) {
    auto *F = dyn_cast<Function>(&Object);
    auto *Variable = dyn_cast<GlobalVariable>(&Object);
    if (Object.hasAppendingLinkage())
      return Object.eraseFromParent();
    if (Object.isDeclaration() || Object.isDiscardableIfUnused())
      return;
    bool StaysVisible =
        !Object.isInterposable() && (F ? !Slots.contains(F) : Variable->isConstant());
    if (!StaysVisible && F)
      F->deleteBody();
    else if (!StaysVisible)
      Variable->setInitializer(nullptr);
    Object.setLinkage(StaysVisible ? GlobalValue::AvailableExternallyLinkage
                                   : GlobalValue::ExternalLinkage);
    Object.setComdat(nullptr);
  }

  /// A constructor that fills the slots from the environment.
  void addSwitchboard(ArrayRef<std::tuple<int, GlobalVariable *, Function *>> Made) {
    IRBuilder<> Builder(M.getContext());
    Function *Constructor = Function::Create(FunctionType::get(Builder.getVoidTy(), false),
                                             GlobalValue::InternalLinkage, "bmoa_screen", M);
    keepOutOfLine(*Constructor);
    Constructor->addFnAttr(Attribute::OptimizeNone);
    appendToGlobalCtors(M, Constructor, 0);
    BasicBlock *Start = BasicBlock::Create(M.getContext(), "", Constructor);
    BasicBlock *Fill = BasicBlock::Create(M.getContext(), "", Constructor);
    BasicBlock *End = BasicBlock::Create(M.getContext(), "", Constructor);
    Type *Pointer = Builder.getPtrTy();
    Builder.SetInsertPoint(Start);
    Value *Chosen = Builder.CreateCall(M.getOrInsertFunction("getenv", Pointer, Pointer),
                                       Builder.CreateGlobalString(BMOA_ENV_SCREEN));
    Builder.CreateCondBr(Builder.CreateIsNull(Chosen), End, Fill);
    Builder.SetInsertPoint(Fill);
    for (auto [Id, Slot, StandIn] : Made) {
      Value *Digit = Builder.CreateLoad(Builder.getInt8Ty(),
                                        Builder.CreatePtrAdd(Chosen, Builder.getInt32(Id)));
      Value *IsChosen = Builder.CreateICmpEQ(Digit, Builder.getInt8('1'));
      Builder.CreateStore(
          Builder.CreateSelect(IsChosen, StandIn, Builder.CreateLoad(Pointer, Slot)), Slot);
    }
    Builder.CreateBr(End);
    Builder.SetInsertPoint(End);
    Builder.CreateRetVoid();
  }

  Module &M;
  const Order &Wanted;
  MapVector<Function *, GlobalVariable *> Slots;
  DenseSet<const Function *> Helpers;
};

} // namespace

bool screenFunctions(Module &M) {
  if (OrderFile.empty())
    return false;
  Expected<Order> Wanted = readOrder();
  if (!Wanted) {
    reportError(M, "cannot read '" + OrderFile + "': " + toString(Wanted.takeError()));
    return false;
  }
  dropLinkTimeMark(M);
  trackOrigins(M);
  Screen Parts(M, *Wanted);
  if (Wanted->Copies.empty())
    Parts.makeBase();
  else
    Parts.makeAddOn();
  return true;
}

} // namespace bmoa
