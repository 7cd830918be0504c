// -bmoa-keep-frames: every call leaves a frame that a backtrace can pass. Flang has no flag for it.
#include "variants/Variants.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;

namespace bmoa {
namespace {

cl::opt<bool> KeepsFrames("bmoa-keep-frames", cl::desc("Make unwind tables, and no tail calls"));

} // namespace

bool keepFrames(Module &M) {
  for (Function &F : M)
    if (KeepsFrames && !F.isDeclaration()) {
      F.addFnAttr("disable-tail-calls", "true");
      F.setUWTableKind(UWTableKind::Default);
    }
  return KeepsFrames;
}

} // namespace bmoa
