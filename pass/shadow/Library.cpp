#include "shadow/Library.h"

#include "shadow/Runtime.h"
#include "shadow/Shadow.h"

using namespace llvm;

namespace bmoa {
namespace {

using L = LibraryFunction;
constexpr int None = L::None;
constexpr int Result = L::Result;

constexpr LibraryFunction Functions[] = {
    {"llvm.memcpy.*", L::Copies, 0, 1, 2},
    {"llvm.memmove.*", L::Copies, 0, 1, 2},
    {"memcpy", L::Copies, 0, 1, 2},
    {"memmove", L::Copies, 0, 1, 2},
    {"mempcpy", L::Copies, 0, 1, 2},
    {"__memcpy_chk", L::Copies, 0, 1, 2},
    {"__memmove_chk", L::Copies, 0, 1, 2},
    {"__mempcpy_chk", L::Copies, 0, 1, 2},
    {"bcopy", L::Copies, 1, 0, 2},
    {"llvm.memset.*", L::Sets, 0, None, 2},
    {"memset", L::Sets, 0, None, 2},
    {"__memset_chk", L::Sets, 0, None, 2},
    {"bzero", L::Sets, 0, None, 1},
    {"explicit_bzero", L::Sets, 0, None, 1},

    {"malloc", L::Fills, Result, None, 0},
    {"calloc", L::Fills, Result, None, 0, 1},
    {"aligned_alloc", L::Fills, Result, None, 1},
    {"memalign", L::Fills, Result, None, 1},
    {"mmap", L::Fills, Result, None, 1},
    {"mmap64", L::Fills, Result, None, 1},
    {"_Znwm*", L::Fills, Result, None, 0},
    {"_Znam*", L::Fills, Result, None, 0},
    {"fread", L::Fills, 0, None, 1, Result},
    {"fread_unlocked", L::Fills, 0, None, 1, Result},
    {"__fread_chk", L::Fills, 0, None, 2, Result},
    {"read", L::Fills, 1, None, Result},
    {"__read_chk", L::Fills, 1, None, Result},
    {"pread", L::Fills, 1, None, Result},
    {"pread64", L::Fills, 1, None, Result},
    {"recv", L::Fills, 1, None, Result},
    {"gzread", L::Fills, 1, None, Result},
    {"_ZNSi4readEPcl", L::Fills, 1, None, 2},
    {"_ZNSi10_M_extractI*", L::ReadsOne, 1},
    {"_ZNSirsER*", L::ReadsOne, 1},
    {"scanf", L::Scans, 1},
    {"fscanf", L::Scans, 2},
    {"sscanf", L::Scans, 2},
    {"atof", L::Parses},
    {"strtod", L::Parses},
    {"strtof", L::Parses},
    {"strtold", L::Parses},

    {"_FortranAioInputReal*", L::ReadsOne, 1},
    {"_FortranAioInputDescriptor", L::FillsArray, 1},
    {"_FortranARandomNumber", L::FillsArray, 0},
    {"_FortranAAssign*", L::CopiesArray, 0, 1},
    {"_FortranACopyInAssign", L::CopiesArray, 0, 1},
    {"_FortranAShallowCopy*", L::CopiesArray, 0, 1},
    {"_FortranAAllocatableAllocateSource", L::CopiesArray, 0, 1},
    {"_FortranAPointerAllocateSource", L::CopiesArray, 0, 1},
    {"_FortranACopyOutAssign", L::CopiesArrayBack, 0, 1},
    {"_FortranASumReal*", L::ReducesArray, 0, 4, None, None, BMOA_SUM},
    {"_FortranAProductReal*", L::ReducesArray, 0, 4, None, None, BMOA_PRODUCT},
    {"_FortranAMinvalReal*", L::ReducesArray, 0, 4, None, None, BMOA_MINVAL},
    {"_FortranAMaxvalReal*", L::ReducesArray, 0, 4, None, None, BMOA_MAXVAL},
    {"_FortranANorm2_*", L::ReducesArray, 0, 0, None, None, BMOA_NORM2},
    {"_FortranADotProductReal*", L::ReducesArray, 0, 1, None, None, BMOA_DOT},
    {"_FortranAMatmulReal4Real4", L::MultipliesArrays, 0, 1},
    {"_FortranAMatmulReal8Real8", L::MultipliesArrays, 0, 1},

    {"feclearexcept", L::ChangesEnvironment},
    {"feholdexcept", L::ChangesEnvironment},
    {"fesetenv", L::ChangesEnvironment},
    {"fesetexceptflag", L::ChangesEnvironment},
    {"fesetround", L::ChangesEnvironment},
    {"feupdateenv", L::ChangesEnvironment},
    {"_FortranAProgramStart", L::ChangesEnvironment},
    {"pthread_exit", L::ChangesEnvironment},
    {"pthread_barrier_wait", L::ChangesEnvironment},
    {"__kmpc_barrier", L::ChangesEnvironment},
};

bool matches(StringRef Pattern, StringRef Name) {
  return Pattern.consume_back("*") ? Name.starts_with(Pattern) : Name == Pattern;
}

/// A program may have a function of its own with one of these names.
bool fits(const LibraryFunction &Entry, const CallBase &Call) {
  auto Has = [&](int Index, Type::TypeID Wanted) {
    if (Index == None)
      return true;
    if (Index >= static_cast<int>(Call.arg_size()))
      return false;
    const Type *T = (Index == Result ? &Call : Call.getArgOperand(Index))->getType();
    return T->getTypeID() == Wanted && (!T->isPointerTy() || T->getPointerAddressSpace() == 0);
  };
  return Has(Entry.Target, Type::PointerTyID) && Has(Entry.Source, Type::PointerTyID) &&
         Has(Entry.Size, Type::IntegerTyID) && Has(Entry.Count, Type::IntegerTyID) &&
         (Entry.Effect != L::ReducesArray || isNumber(&Call)) &&
         (Entry.Effect != L::Scans || Call.getType()->isIntegerTy(32));
}

/// Calls through a pointer would find no rule, so the pointer is to a function that calls by name.
void giveThunk(Function &Callee) {
  Module &M = *Callee.getParent();
  Function *Thunk = Function::Create(Callee.getFunctionType(), GlobalValue::LinkOnceODRLinkage,
                                     "bmoa.thunk." + Callee.getName(), M);
  Thunk->setAttributes(Callee.getAttributes());
  IRBuilder<> B(BasicBlock::Create(M.getContext(), "", Thunk));
  CallInst *Call = B.CreateCall(&Callee, SmallVector<Value *>(make_pointer_range(Thunk->args())));
  Call->setAttributes(Callee.getAttributes());
  B.CreateRet(Call->getType()->isVoidTy() ? nullptr : Call);

  const LibraryFunction *Entry = findLibraryFunction(*Call);
  if (!mathOf(*Call) && !hasModel(*Call) && !(Entry && Entry->Effect <= L::Sets)) {
    Thunk->eraseFromParent();
    return;
  }
  Callee.replaceUsesWithIf(Thunk, [](Use &U) {
    const auto *User = dyn_cast<CallBase>(U.getUser());
    return !User || !User->isCallee(&U);
  });
}

/// OpenMP hands a private copy of a scalar to its threads as an integer, through its own library.
/// The address of that integer takes the shadow along.
void passByReference(CallBase &Fork) {
  constexpr unsigned BodyArgument = 2;
  auto *Body = dyn_cast<Function>(Fork.getArgOperand(BodyArgument));
  if (!Body || Body->isDeclaration() || !Body->hasOneUse() ||
      Body->arg_size() + 1 != Fork.arg_size())
    return;
  for (Argument &Parameter : Body->args()) {
    if (!Parameter.getType()->isIntegerTy(64))
      continue;
    BasicBlock &Entry = Fork.getFunction()->getEntryBlock();
    Value *Local = IRBuilder<>(&Entry, Entry.begin()).CreateAlloca(Parameter.getType());
    IRBuilder<> B(&Fork);
    Use &Passed = Fork.getArgOperandUse(Parameter.getArgNo() + 1);
    B.CreateStore(Passed, Local);
    Passed = B.CreatePtrToInt(Local, Parameter.getType());

    SmallVector<Use *> Uses(make_pointer_range(Parameter.uses()));
    IRBuilder<> Inside(&Body->getEntryBlock(), Body->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    Value *Loaded =
        Inside.CreateLoad(Parameter.getType(), Inside.CreateIntToPtr(&Parameter, B.getPtrTy()));
    for (Use *U : Uses)
      U->set(Loaded);
  }
}

} // namespace

const LibraryFunction *findLibraryFunction(const CallBase &Call) {
  StringRef Name = externalName(Call);
  if (!Name.consume_front("__isoc99_"))
    Name.consume_front("__isoc23_");
  if (Name.empty() || Call.isMustTailCall())
    return nullptr;
  const auto *Found = find_if(Functions, [&](const LibraryFunction &Entry) {
    return matches(Entry.Name, Name) && fits(Entry, Call);
  });
  return Found == std::end(Functions) ? nullptr : Found;
}

void redirectLibraryCalls(Module &M) {
  for (const Import &Replacement : {BMOA_IMPORT(bmoa_realloc), BMOA_IMPORT(bmoa_reallocarray),
                                    BMOA_IMPORT(bmoa_qsort), BMOA_IMPORT(bmoa_qsort_r)}) {
    Function *Original = M.getFunction(Replacement.Name.split('_').second);
    if (Original && Original->isDeclaration() &&
        Original->getFunctionType() == Replacement.TypeIn(M.getContext()))
      Original->replaceAllUsesWith(Replacement.in(M).getCallee());
  }

  for (Function *F : SmallVector<Function *>(make_pointer_range(M)))
    if (F->isDeclaration() && !F->isVarArg() && !F->hasExternalWeakLinkage() &&
        F->hasAddressTaken())
      giveThunk(*F);

  for (StringRef Name : {"__kmpc_fork_call", "__kmpc_fork_teams"})
    if (Function *Fork = M.getFunction(Name))
      for (User *U : Fork->users())
        if (auto *Call = dyn_cast<CallBase>(U); Call && Call->getCalledOperand() == Fork)
          passByReference(*Call);
}

} // namespace bmoa
