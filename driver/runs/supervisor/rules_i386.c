/* The same rules with the numbers of 32-bit x86, whose names clash with the native ones. */
#include "runs/supervisor/rules.h"

#ifdef __x86_64__
#include <asm/unistd_32.h>
#include <linux/audit.h>
#include <linux/net.h>
#include <linux/prctl.h>

/* The C library makes socket calls through one call, with their arguments in memory. This turns
 * that into the direct call, which a later rule then handles. */
static void unpack_socket_call(Use *use) {
  static const struct {
    unsigned operation;
    int number, argument_count;
  } direct[] = {{SYS_BIND, __NR_bind, 3},
                {SYS_CONNECT, __NR_connect, 3},
                {SYS_ACCEPT, __NR_accept4, 3},
                {SYS_ACCEPT4, __NR_accept4, 4},
                {SYS_GETSOCKNAME, __NR_getsockname, 3},
                {SYS_GETPEERNAME, __NR_getpeername, 3},
                {SYS_SENDTO, __NR_sendto, 6},
                {SYS_RECVFROM, __NR_recvfrom, 6},
                {SYS_SENDMSG, __NR_sendmsg, 3},
                {SYS_SENDMMSG, __NR_sendmmsg, 4}};
  Call *call = use->call;
  size_t row = 0;
  while (row < sizeof direct / sizeof *direct && direct[row].operation != call->argument[0])
    row++;
  uint32_t words[ARGUMENT_COUNT] = {0};
  if (row == sizeof direct / sizeof *direct ||
      !call_read_bytes(call, call->argument[1], words, direct[row].argument_count * sizeof *words))
    return;
  call->number = direct[row].number;
  for (int argument = 0; argument < ARGUMENT_COUNT; argument++)
    call_set_argument(call, argument, words[argument]);
}

static const Rule rules[] = {
    {__NR_socketcall, unpack_socket_call, NONE, NONE, NONE, {0}},
#include "runs/supervisor/rules.def"
};

const RuleSet i386_rules = {AUDIT_ARCH_I386, sizeof(uint32_t), rules, sizeof rules / sizeof *rules};
#endif
