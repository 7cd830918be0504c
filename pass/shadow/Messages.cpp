#include "shadow/Messages.h"

#include "shadow/Numbers.h"

#include "llvm/Support/Regex.h"

using namespace llvm;

namespace bmoa {
namespace {

bool isIntegerDatatype(const Value *Handle) {
  // MPICH's char, short, int, long and long long, signed and unsigned.
  static constexpr uint64_t Mpich[] = {0x4c000101, 0x4c000203, 0x4c000204, 0x4c000405, 0x4c000406,
                                       0x4c000807, 0x4c000808, 0x4c000809, 0x4c000819};
  static const Regex OpenMpi("^ompi_mpi_(char|short|int|long|long_long_int|u?int(16|32|64)_t|"
                             "unsigned(_short|_long|_long_long)?|c_bool)$");
  if (const auto *Number = dyn_cast<ConstantInt>(Handle))
    return is_contained(Mpich, Number->getLimitedValue());
  return isa<GlobalVariable>(Handle) && OpenMpi.match(Handle->getName());
}

} // namespace

bool deliversMessage(const CallBase &Call) {
  static const Regex Delivers(
      "(^|P)mpi_i?(m?recv|sendrecv|bcast|(all)?reduce|(ex)?scan|(all)?gather|scatter|alltoall|"
      "neighbor_|r?accumulate|r?get_accumulate|fetch_and_op|r?(get|put)(_?$|_f08))",
      Regex::IgnoreCase);
  StringRef Name = externalName(Call);
  if (!Name.contains_insensitive("mpi_") || !Delivers.match(Name))
    return false;
  // Elsewhere, what is sent and what is received must be of one type.
  int Datatypes = Name.ends_with_insensitive("sendrecv") ? 2 : 1;
  return count_if(Call.args(), isIntegerDatatype) < Datatypes;
}

} // namespace bmoa
