/* Traced builds: what their code keeps, the order that steers a run, and the files that it leaves.
 *
 * A site is one operation of the source. Its key is the same in every build that has it. Each
 * thread counts a site's executions from 1 and adds up digests of its results, inline, and calls
 * the runtime only when an execution is due. The layouts are the same on every target. */
#pragma once

#include <stdint.h>

/* The file that holds a BmoaTraceOrder. */
#define BMOA_ENV_TRACE "BMOA_TRACE"
/* Each thread leaves PREFIX<stream> in the output folder: a BmoaTraceThread, a BmoaTally for each
 * site of the order, and from `log_start` on its events. */
#define BMOA_TRACE_PREFIX "trace-"

enum {
  BMOA_RESULT_BYTES = 64,
  BMOA_OPERAND_BYTES = 192,
  BMOA_TRACE_ADDRESSES = 8,
  BMOA_TRACE_ORIGINS = 4,
  BMOA_TRACE_DEPTH = 255, /* calls beyond it share one frame */
  BMOA_SHOWN_FRAMES = 31,
  BMOA_MAX_LANDMARKS = 256,
  BMOA_LOG_CHUNK = 1 << 16 /* no event crosses a multiple of it */
};

typedef enum {
  BMOA_SITE_OPERATION,
  BMOA_SITE_CONVERSION, /* to an integer */
  BMOA_SITE_MATH,       /* a function of libm, or an intrinsic that stands for one */
  BMOA_SITE_CALL,       /* of any other function that the unit does not define */
  BMOA_SITE_MOVE,       /* a value that is copied, passed or returned */
  BMOA_SITE_FRAME       /* a call within the unit: it is not counted, and only names a caller */
} BmoaSiteKind;

#define BMOA_DIGEST_FACTOR 0x9e3779b97f4a7c15ULL
/* A value's digest takes in one 64-bit word after the other, from 0. */
static inline uint64_t bmoa_digest_step(uint64_t sum, uint64_t word) {
  uint64_t product = sum * BMOA_DIGEST_FACTOR;
  return (product ^ (product >> 32)) + word;
}
/* In a sum of squares, an ulp up here and one down there do not cancel. Without the factor, they
 * would between the halves of a word, as would INT_MIN and INT_MAX. All vector units can multiply
 * 32 bits by 32. */
static inline uint64_t bmoa_digest_end(uint64_t sum) {
  uint64_t folded = (uint32_t)(sum + ((sum >> 32) * (uint32_t)BMOA_DIGEST_FACTOR));
  return folded * folded;
}

/* Names a thread alike in all runs: its rank, how many traced processes of that rank started before
 * its own, and how many threads of that process were created before it. */
typedef uint64_t BmoaStream;
static inline BmoaStream bmoa_stream(uint32_t rank, uint16_t process, uint16_t thread) {
  return (uint64_t)rank << 32 | (uint64_t)process << 16 | thread;
}
static inline uint16_t bmoa_stream_process(BmoaStream stream) {
  return (uint16_t)(stream >> 16);
}

/* An address as a distance from a place that moves with it from run to run. */
typedef struct {
  uint64_t anchor; /* from 1; 0 for no address */
  int64_t offset;
} BmoaAddress;
/* With this anchor, `offset` holds bytes to look for wherever a call's arguments point. */
enum { BMOA_ANYWHERE = 255 };

typedef enum { BMOA_EVENT_CHECKPOINT = 1, BMOA_EVENT_DETAIL } BmoaEventKind;

typedef struct {
  uint32_t kind, site;
  uint64_t execution;
  uint64_t digest; /* of the results so far */
  uint64_t time;   /* orders the events of one run */
} BmoaCheckpoint;

enum {
  BMOA_IS_INVALID = 1,        /* a conversion of a number that does not fit */
  BMOA_IS_FOLDED = 2,         /* the compiler knew the result */
  BMOA_HAS_ROUNDED = 4,       /* a call in which some operation was inexact */
  BMOA_RAN_OWN_CODE = 8,      /* a call that reached traced code */
  BMOA_HAS_KNOWN_OPERAND = 16 /* of a math call: the compiler knew one */
};

/* One execution in full. */
typedef struct {
  BmoaCheckpoint at;
  uint64_t position; /* the executions of all landmarks so far */
  uint8_t result[BMOA_RESULT_BYTES], operands[BMOA_OPERAND_BYTES];
  union {
    BmoaAddress origins[BMOA_TRACE_ORIGINS]; /* whence each operand was loaded */
    uint64_t pointees[BMOA_TRACE_ADDRESSES]; /* of a call: what its pointers pointed to */
  };
  uint32_t flags;
  uint32_t callers[BMOA_SHOWN_FRAMES]; /* sites, innermost first, up to a 0 */
} BmoaDetail;

/* Why a replay has left an execution alone. */
typedef enum { BMOA_TAPE_OTHER_OPERANDS = 1, BMOA_TAPE_TOO_FAR } BmoaTapeFault;

typedef struct {
  /* Traced code adds to `digest`, and counts `left` down. Below 0, an execution is due. */
  uint64_t left, digest;
  uint64_t is_digested; /* if not, traced code may leave results out of `digest` */
  uint64_t count_at_zero;
  uint64_t marked_count, marked_digest;
  /* With BMOA_ORDER_CENSUS, up to the mark: */
  uint64_t operand_digests[2];
  uint64_t chained; /* executions that took the previous one's result */
  uint64_t latest;  /* orders the sites of a thread by their last execution */
  uint64_t previous_result;
  uint64_t exact_calls;              /* of those that were watched */
  uint64_t values;                   /* the runtime's: where it has mapped a BmoaTape */
  uint64_t borrows_tape, tape_shift; /* the tape is another thread's, and so many entries ahead */
  uint64_t tape_fault;               /* the first BmoaTapeFault, or 0 */
} BmoaTally;

static inline uint64_t bmoa_count(const BmoaTally *tally) {
  return tally->count_at_zero - tally->left;
}

typedef struct {
  /* Traced code writes these. */
  uint32_t depth, has_returned;
  uint32_t frames[BMOA_TRACE_DEPTH + 1];
  uint8_t result[BMOA_RESULT_BYTES], operands[BMOA_OPERAND_BYTES];
  uint64_t addresses[BMOA_TRACE_ADDRESSES];

  uint64_t log_start, log_end;
  uint64_t is_marked; /* its tallies have been noted */
  /* The last call before the mark that changed the watched bytes, or the first that made them
   * appear anywhere. They are its `result`. */
  BmoaDetail writer;
} BmoaTraceThread;

/* One site's results in one thread, as `count` entries. A full one has the digest of the operands,
 * then the result. The short ones after those have a byte that checks the operands, one that checks
 * the result, and the lowest byte of each lane: enough to restore a result from one nearby. */
typedef struct {
  uint64_t count;
} BmoaTape;

static inline uint64_t bmoa_full_entry_bytes(unsigned result_bytes) {
  return sizeof(uint64_t) + result_bytes;
}
static inline uint64_t bmoa_short_entry_bytes(unsigned lanes) {
  return 2 + lanes;
}

enum {
  BMOA_ORDER_IS_CALL = 1,
  BMOA_ORDER_LANDMARK = 2,
  BMOA_ORDER_CENSUS = 4,
  BMOA_ORDER_DISTURB = 8,     /* one bit of each lane of its results is flipped */
  BMOA_ORDER_RECORD = 16,     /* its tape; without this, the tape is replayed */
  BMOA_ORDER_ONLY_ALIKE = 32, /* it replays only where the operands are those on the tape */
  BMOA_ORDER_DETAILS = 64,    /* its window has details, not checkpoints */
  BMOA_ORDER_DIGEST = 128,    /* from the start; a window of checkpoints has a digest of its own */
  BMOA_ORDER_COUNT = 256      /* a site of which nothing else is asked is idle, and not counted */
};

/* The executions after `start`, up to `end`. */
typedef struct {
  uint64_t start, end;
} BmoaSpan;

typedef struct {
  uint64_t key;
  uint16_t flags;
  uint8_t result_bytes, lane_bytes, disturbed_bit;
  uint8_t operand_bytes, first_operand_bytes, address_count;
  /* In this stream, the window's first execution, every `stride`th after it and its last are
   * logged. */
  BmoaStream stream;
  BmoaSpan window;
  uint64_t stride;
  BmoaSpan tape;
  uint64_t full_entries;
  uint64_t tape_folder; /* to replay from: where its path stands in the order's file */
} BmoaSiteOrder;

/* Its sites follow, sorted by key. The first has the key 0, and stands for unknown ones. */
typedef struct {
  uint32_t site_count;
  uint32_t checkpoint_bits; /* each doubling of a digested site's count has 2^this checkpoints; 0
                               for none */
  /* Memory starts out with this byte. Unless it is 0, it also changes invalid conversions. */
  uint32_t fill;
  /* At this execution, in every rank, the tallies are noted. Site 0 for none. */
  uint32_t mark_site;
  uint64_t mark_execution;
  BmoaStream mark_stream;
  uint64_t marks_each; /* every thread comes to it, and notes its own tallies when it does */
  BmoaAddress watched; /* in the mark's stream */
  uint64_t watched_bytes;
} BmoaTraceOrder;

#ifdef __cplusplus
extern "C" {
#endif

extern uint8_t __bmoa_trace_fill;
/* Traced code knows a site by the offset of its tally among all, which saves it a multiplication.
 * Each module's constructor learns these for its keys; an idle site gets 0. `groups` ends with a 0.
 * Each is a number of sites, which becomes 0 if all of them are idle, and then their places among
 * the keys. */
void __bmoa_trace_register(const uint64_t *keys, uint32_t *offsets, uint32_t count,
                           uint32_t *groups);
/* For a function that finds the thread-local pointer __bmoa_trace_thread null. */
BmoaTraceThread *__bmoa_trace_meet_thread(void);
/* Before a call whose execution will be due. */
void __bmoa_trace_call(BmoaTraceThread *thread, uint32_t offset);
/* For an execution that is due, and has been counted. It may change the thread's `result`. */
void __bmoa_trace_event(BmoaTraceThread *thread, uint32_t offset, uint32_t flags, uint32_t depth);

#ifdef __cplusplus
}
#endif
