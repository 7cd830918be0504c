#include "switches/switches.h"

const Switches *switches_for(const Compiler *compiler) {
  return compiler_takes_plugin(compiler, NULL) ? &plugin_switches : &flag_switches;
}

static void edit_clear(gpointer data) {
  SourceEdit *edit = data;
  g_strfreev(edit->pragmas);
  g_free(edit->attribute);
}

GArray *source_edits_new(void) {
  GArray *edits = g_array_new(FALSE, FALSE, sizeof(SourceEdit));
  g_array_set_clear_func(edits, edit_clear);
  return edits;
}
