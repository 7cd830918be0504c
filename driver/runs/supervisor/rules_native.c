#include "runs/supervisor/rules.h"

#include <asm/unistd.h>
#include <linux/audit.h>
#include <linux/prctl.h>

static const Rule rules[] = {
#include "runs/supervisor/rules.def"
};

#ifdef __x86_64__
#define ARCHITECTURE AUDIT_ARCH_X86_64
#else
#define ARCHITECTURE AUDIT_ARCH_AARCH64
#endif

const RuleSet native_rules = {ARCHITECTURE, sizeof(void *), rules, sizeof rules / sizeof *rules};
