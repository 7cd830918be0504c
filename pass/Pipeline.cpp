#include "Pipeline.h"

#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace bmoa {
namespace {

class PluginDiagnostic : public DiagnosticInfo {
public:
  PluginDiagnostic(DiagnosticSeverity Severity, const Twine &Text)
      : DiagnosticInfo(kind(), Severity), Text(Text.str()) {}
  void print(DiagnosticPrinter &Printer) const override { Printer << "bmoa: " << Text; }

private:
  static int kind() {
    static const int Kind = getNextAvailablePluginDiagnosticKind();
    return Kind;
  }
  std::string Text;
};

} // namespace

bool isMarkedForLinkTime(const Module &M) {
  return M.getModuleFlag("EnableSplitLTOUnit") && !M.getNamedMetadata("llvm.embedded.objects");
}

void reportError(const Module &M, const Twine &Message) {
  M.getContext().diagnose(PluginDiagnostic(DS_Error, Message));
}

void reportWarning(const Module &M, const Twine &Message) {
  M.getContext().diagnose(PluginDiagnostic(DS_Warning, Message));
}

void writeFile(const Module &M, StringRef Path, function_ref<void(raw_ostream &)> Write) {
  std::error_code Failure;
  raw_fd_ostream Out(Path, Failure);
  if (!Failure) {
    Write(Out);
    Out.close();
    Failure = Out.error();
    Out.clear_error();
  }
  if (Failure)
    reportError(M, "cannot write '" + Path + "': " + Failure.message());
}

StringRef passName(StringRef Class) {
  Class.consume_front("llvm::");
  Class.consume_back("Pass");
  return Class;
}

std::string validUTF8(StringRef Bytes) {
  return json::isUTF8(Bytes) ? Bytes.str() : json::fixUTF8(Bytes);
}

} // namespace bmoa
