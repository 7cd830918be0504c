#include "reduce/Call.h"

#include "reduce/Reduce.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/ConstantFold.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace bmoa {
namespace {

/// Up to this many elements that were not read stand as zeros in an array.
constexpr uint64_t MaxFilledGap = 4;

using Numbers = std::vector<int64_t>;

bool readValues(const json::Value &Top, Call &Read, json::Path Path) {
  std::string Slots;
  std::vector<std::string> Names;
  std::map<std::string, Numbers> Places;
  std::vector<Numbers> Extents, Spans;
  json::ObjectMapper Whole(Top, Path);
  const json::Value *Piece = Whole ? Top.getAsObject()->get("piece") : nullptr;
  if (!Piece || !Whole.map("slots", Slots) || !Whole.map("globals", Extents) ||
      !Whole.map("spans", Spans))
    return false;
  json::ObjectMapper Description(*Piece, Path);
  if (!Description || !Description.map("name", Read.Piece) ||
      !Description.mapOptional("symbol", Read.Symbol) || !Description.map("globals", Names) ||
      !Description.map("slots", Places))
    return false;
  std::string Bytes = fromHex(Slots);
  for (const auto &[Name, Place] : Places)
    Read.Values[Name] = StringRef(Bytes).substr(Place.at(0), Place.at(1));
  for (auto [Name, Extent] : zip(Names, Extents))
    Read.Globals[Name] = {uint64_t(Extent.at(0)), uint64_t(Extent.at(0) + Extent.at(1))};
  for (const Numbers &Span : Spans)
    Read.Spans[Span.at(0)] = {uint64_t(Span.at(1)), uint64_t(Span.at(2))};
  return true;
}

bool readMemory(const json::Object &Top, Call &Read) {
  const json::Array *Inputs = Top.getArray("inputs");
  const json::Object *Result = Top.getObject("result");
  if (!Inputs || !Result)
    return false;
  for (const json::Value &Input : *Inputs) {
    const json::Array *Parts = Input.getAsArray();
    if (!Parts || Parts->size() != 3)
      return false;
    Read.Inputs[(*Parts)[0].getAsInteger().value_or(0)] = {
        BmoaType((*Parts)[1].getAsInteger().value_or(0)),
        fromHex((*Parts)[2].getAsString().value_or(""))};
  }
  auto Number = [&](StringRef Key) { return Result->getInteger(Key).value_or(0); };
  Read.ResultAddress = Number("address");
  Read.Result = {uint32_t(Number("offset")), uint32_t(Number("size")), uint32_t(Number("type"))};
  return true;
}

/// Elements of one type in a row. Those that were not read are null.
struct Run {
  Type *Element;
  std::vector<const Call::Input *> Inputs;
  uint64_t Zeros = 0; ///< in place of inputs

  Type *type() const {
    return Inputs.size() == 1 ? Element : ArrayType::get(Element, Inputs.size() + Zeros);
  }
};

} // namespace

Expected<Call> Call::read(StringRef Path) {
  ErrorOr<std::unique_ptr<MemoryBuffer>> File = MemoryBuffer::getFile(Path);
  if (!File)
    return createFileError(Path, File.getError());
  Expected<json::Value> Top = json::parse((*File)->getBuffer());
  if (!Top)
    return createFileError(Path, Top.takeError());
  Call Read{};
  json::Path::Root Root;
  if (!readValues(*Top, Read, Root) || !readMemory(*Top->getAsObject(), Read))
    return createStringError("'" + Path + "' holds no call");
  return Read;
}

bool Call::holdsResult(const Value &Pointer, const Module &M) const {
  APInt Offset(64, 0);
  const Value *Base = Pointer.stripAndAccumulateConstantOffsets(M.getDataLayout(), Offset, true);
  std::string Bytes = isa<Constant>(Base) ? "" : Values.lookup(Base->getName());
  uint64_t Start = Bytes.size() == sizeof(uint64_t) ? support::endian::read64le(Bytes.data())
                                                    : Globals.lookup(Base->getName()).Start;
  return ResultAddress && Start + Offset.getZExtValue() == ResultAddress;
}

Type *scalarType(Module &M, BmoaType Kind, unsigned Size) {
  LLVMContext &Context = M.getContext();
  switch (Kind) {
  case BMOA_TYPE_HALF:
    return Type::getHalfTy(Context);
  case BMOA_TYPE_FLOAT:
    return Type::getFloatTy(Context);
  case BMOA_TYPE_DOUBLE:
    return Type::getDoubleTy(Context);
  case BMOA_TYPE_X87:
    return Type::getX86_FP80Ty(Context);
  case BMOA_TYPE_QUAD:
    return Type::getFP128Ty(Context);
  default:
    return Size ? Type::getIntNTy(Context, 8 * Size) : nullptr;
  }
}

Memory::Memory(Module &M, const Call &Recorded) : M(M), Recorded(Recorded) {
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (isa<LoadInst, StoreInst>(I))
        Alignment = std::max(Alignment, getLoadStoreAlignment(&I));
  findObjects();
  for (Object &Named : Objects)
    if (Named.Variable)
      define(Named, "");
}

/// What was reached from one pointer is one object, and so are ranges that touch.
void Memory::findObjects() {
  std::map<uint64_t, Call::Range> Spans = Recorded.Spans;
  for (GlobalVariable &Variable : M.globals()) {
    Call::Range Whole = Recorded.Globals.lookup(Variable.getName());
    Call::Range Used{Whole.Start, Variable.isDeclaration() ? Whole.Start : Whole.End};
    auto First = Spans.lower_bound(Whole.Start);
    auto Last = Spans.lower_bound(std::max(Whole.End, Whole.Start + 1));
    for (auto &[Base, Span] : make_range(First, Last))
      Used.End = std::max(Used.End, Span.End);
    Spans.erase(First, Last);
    Objects.push_back({Used, &Variable});
  }
  SmallVector<Call::Range> Others;
  Others.reserve(Spans.size());
  for (auto &[Base, Span] : Spans)
    Others.push_back({alignDown(Span.Start, Alignment.value()), Span.End});
  sort(Others, [](Call::Range A, Call::Range B) { return A.Start < B.Start; });
  for (Call::Range Span : Others) {
    Object *Last = Objects.empty() || Objects.back().Variable ? nullptr : &Objects.back();
    bool StartsVariable = any_of(
        Recorded.Globals, [&](const auto &Global) { return Global.second.Start == Span.Start; });
    if (Last && Span.Start + StartsVariable <= Last->Range.End)
      Last->Range.End = std::max(Last->Range.End, Span.End);
    else
      Objects.push_back({Span});
  }
}

Memory::Object *Memory::objectAt(uint64_t Address) {
  Object *Found = nullptr;
  for (Object &Known : Objects)
    if (Address && Known.Range.Start <= Address && Address <= Known.Range.End &&
        (!Found || Found->Range.End == Address))
      Found = &Known;
  return Found;
}

/// A pointer that memcpy has read shows by its value.
Type *Memory::typeOf(const Call::Input &Input) const {
  bool IsPointer = Input.Kind == BMOA_TYPE_NONE ||
                   (Input.Kind == BMOA_TYPE_SIGNED && Input.Bytes.size() == sizeof(uint64_t) &&
                    Recorded.Spans.count(support::endian::read64le(Input.Bytes.data())));
  return IsPointer ? PointerType::get(M.getContext(), 0)
                   : scalarType(M, Input.Kind, Input.Bytes.size());
}

// NOLINTNEXTLINE(misc-no-recursion): objects point to each other
void Memory::define(Object &Wanted, StringRef Name) {
  GlobalVariable *Declared = Wanted.Variable;
  if (Declared && !Declared->isDeclaration())
    return;
  std::vector<Run> Runs;
  uint64_t At = Wanted.Range.Start;
  auto SkipTo = [&](uint64_t Address, Type *Next) {
    uint64_t Size = M.getDataLayout().getTypeAllocSize(Next), Gap = Address - At;
    bool Fills = Gap % Size == 0 && Gap / Size <= MaxFilledGap;
    if (!Fills)
      Runs.push_back({Type::getInt8Ty(M.getContext()), {}, Gap});
    if (Runs.empty() || Runs.back().Element != Next || Runs.back().Zeros)
      Runs.push_back({Next, {}});
    Runs.back().Inputs.insert(Runs.back().Inputs.end(), Fills ? Gap / Size : 0, nullptr);
    At = Address + Size;
  };
  for (auto &[Address, Input] :
       make_range(Recorded.Inputs.lower_bound(At), Recorded.Inputs.lower_bound(Wanted.Range.End)))
    if (Address >= At) {
      SkipTo(Address, typeOf(Input));
      Runs.back().Inputs.push_back(&Input);
    }
  if (At < Wanted.Range.End || Runs.empty())
    Runs.push_back(
        {Type::getInt8Ty(M.getContext()), {}, std::max<uint64_t>(Wanted.Range.End - At, 1)});

  SmallVector<Type *> Types(map_range(Runs, [](const Run &Part) { return Part.type(); }));
  Type *Whole = Types.size() == 1 ? Types.front() : StructType::get(M.getContext(), Types, true);
  auto *Variable = new GlobalVariable(M, Whole, false, GlobalValue::ExternalLinkage,
                                      Constant::getNullValue(Whole), Name + ".data");
  Variable->setAlignment(
      std::max(Alignment, Declared ? Declared->getAlign().valueOrOne() : Align()));
  if (Declared) {
    Variable->takeName(Declared);
    Declared->replaceAllUsesWith(Variable);
    Declared->eraseFromParent();
  }
  Wanted.Variable = Variable;

  SmallVector<Constant *> Parts;
  for (const Run &Part : Runs) {
    SmallVector<Constant *> Elements;
    for (const Call::Input *Input : Part.Inputs) {
      Constant *Read = Input ? constantOf(Part.Element, Input->Bytes, "heap") : nullptr;
      Elements.push_back(Read ? Read : Constant::getNullValue(Part.Element));
    }
    Parts.push_back(Part.Zeros ? Constant::getNullValue(Part.type())
                    : Elements.size() == 1
                        ? Elements.front()
                        : ConstantArray::get(cast<ArrayType>(Part.type()), Elements));
  }
  Variable->setInitializer(Parts.size() == 1 ? Parts.front()
                                             : ConstantStruct::get(cast<StructType>(Whole), Parts));
}

// NOLINTNEXTLINE(misc-no-recursion): objects point to each other
Constant *Memory::pointerTo(uint64_t Address, StringRef Name) {
  Object *Found = objectAt(Address);
  if (!Found)
    return nullptr;
  define(*Found, Name);
  return ConstantExpr::getGetElementPtr(
      Type::getInt8Ty(M.getContext()), Found->Variable,
      ConstantInt::get(Type::getInt64Ty(M.getContext()), Address - Found->Range.Start));
}

// NOLINTNEXTLINE(misc-no-recursion): objects point to each other
Constant *Memory::constantOf(Type *T, StringRef Bytes, StringRef Name) {
  const DataLayout &Layout = M.getDataLayout();
  if (Bytes.size() != Layout.getTypeStoreSize(T))
    return nullptr;
  if (T->isPointerTy()) {
    Constant *Pointer = pointerTo(support::endian::read64le(Bytes.data()), Name);
    return Pointer ? Pointer : Constant::getNullValue(T);
  }
  if (T->isIntegerTy(1))
    return ConstantInt::getBool(T, Bytes[0] & 1);
  if (!T->isAggregateType())
    return ConstantFoldLoadFromConst(ConstantDataArray::getString(M.getContext(), Bytes, false), T,
                                     Layout);
  Constant *Whole = Constant::getNullValue(T);
  for (const Scalar &Part : scalarsOf(T, M)) {
    Constant *Member =
        constantOf(Part.Ty, Bytes.substr(Part.Offset, Layout.getTypeStoreSize(Part.Ty)), Name);
    if (!Member || ExtractValueInst::getIndexedType(T, Part.Path) != Part.Ty)
      return nullptr;
    Whole = ConstantFoldInsertValueInstruction(Whole, Member, Part.Path);
  }
  return Whole;
}

} // namespace bmoa
