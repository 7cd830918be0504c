// A policy is read, or refused with its file and line. Its patterns must be safe to match.
#include "policy/Policy.h"

#include "llvm/Support/ErrorHandling.h"

#include <fstream>

extern "C" int LLVMFuzzerTestOneInput(const char *Data, size_t Size) {
  std::ofstream("input.policy", std::ios::binary).write(Data, Size);
  std::vector<bmoa::Entry> Entries;
  if (llvm::Error Bad = bmoa::readPolicy("input.policy", Entries)) {
    if (toString(std::move(Bad)).rfind("input.policy:", 0) != 0)
      llvm::report_fatal_error("the error names no place");
    return 0;
  }
  for (const bmoa::Entry &E : Entries) {
    if (!E.Mechanisms || (!E.Function && !E.File))
      llvm::report_fatal_error("the entry can never apply");
    for (const auto *Pattern : {&E.Function, &E.File})
      if (*Pattern)
        (*Pattern)->lowered().matchesAny({"solve", "/src/Solver.c", (*Pattern)->text().str()});
  }
  return 0;
}
