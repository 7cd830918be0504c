#include "divergence/uneven.h"

/* A site that may be to blame. */
typedef struct {
  unsigned site;
  unsigned rank; /* the higher, the likelier */
  guint64 order; /* the same, within a rank */
} Lead;

static int likeliest_first(gconstpointer a, gconstpointer b) {
  const Lead *x = a;
  const Lead *y = b;
  return x->rank != y->rank ? (int)y->rank - (int)x->rank
                            : (x->order < y->order) - (x->order > y->order);
}

static Total total_of(const Upstream *upstream, const Traces *traces, SideIndex side,
                      unsigned site) {
  return trace_total_at_mark(traces->of[side], site, upstream->mismatch->stream);
}

static const BmoaDetail *marked_detail(const Upstream *upstream, const Trace *trace) {
  const TraceMismatch *mismatch = upstream->mismatch;
  return trace_detail(trace, mismatch->stream, mismatch->site, mismatch->execution);
}

/* Whether the mismatch moves when the first `count` leads are disturbed. */
static bool flows(const Upstream *upstream, SideIndex side, const GArray *leads, guint count,
                  bool *moves, GError **error) {
  g_autoptr(Order) order = order_marking(upstream->pair, upstream->earlier, upstream->mismatch);
  for (guint i = 0; i < count; i++)
    order->sites[g_array_index(leads, Lead, i).site].flags |= BMOA_ORDER_DISTURB;
  g_autoptr(Trace) disturbed = order_run(order, side, error);
  const BmoaDetail *before = marked_detail(upstream, upstream->marked->of[side]);
  const BmoaDetail *after = disturbed ? marked_detail(upstream, disturbed) : NULL;
  *moves = before && (!after || memcmp(before->result, after->result, sizeof after->result) != 0 ||
                      memcmp(before->operands, after->operands, sizeof after->operands) != 0);
  return disturbed != NULL;
}

/* Sets `site` to the likeliest lead that flows into the mismatch, or to 0. */
static bool first_flowing(const Upstream *upstream, SideIndex side, GArray *leads, unsigned *site,
                          GError **error) {
  g_array_sort(leads, likeliest_first);
  guint still = 0;
  guint moving = leads->len + 1;
  for (guint count = 1; still + 1 < moving;
       count = moving > leads->len ? leads->len : (still + moving) / 2) {
    bool moves = false;
    if (!flows(upstream, side, leads, count, &moves, error))
      return false;
    *(moves ? &moving : &still) = count;
  }
  *site = moving <= leads->len ? g_array_index(leads, Lead, moving - 1).site : 0;
  return true;
}

/* The stream that has run the site before the mark, if possible the mismatch's. */
static const Stream *stream_of(const Upstream *upstream, SideIndex side, unsigned site) {
  const Trace *marked = upstream->marked->of[side];
  const Stream *stream = trace_stream(marked, upstream->mismatch->stream);
  FOR_EACH (const Stream, other, marked->streams)
    stream = stream && stream_count_at_mark(stream, site) ? stream : other;
  return stream && stream_count_at_mark(stream, site) ? stream : NULL;
}

/* The site's last execution before the mark, of which a census keeps the detail. */
static BmoaDetail last_detail(const Upstream *upstream, const Traces *census, SideIndex side,
                              unsigned site) {
  const Stream *stream = stream_of(upstream, side, site);
  const BmoaDetail *detail =
      stream ? trace_detail(census->of[side], stream->id, site, stream_count_at_mark(stream, site))
             : NULL;
  return detail ? *detail : (BmoaDetail){.at.site = site};
}

static bool is_running_total(Total total) {
  return 2 * total.chained >= total.count;
}

/* The sides put in the same terms, and reach other results on the way. */
static bool regroups(const TraceSite *site, Total base, Total changed) {
  return site_accumulates(site) && MAX(base.streams, changed.streams) > 1 &&
         base.count == changed.count && base.digest != changed.digest &&
         (base.operand_digests[0] == changed.operand_digests[0] ||
          base.operand_digests[1] == changed.operand_digests[1]);
}

static void blame_split(Diagnosis *diagnosis, Total base, Total changed) {
  diagnosis->sign = SIGN_SAME_TERMS;
  diagnosis->threads[BASELINE] = base.streams;
  diagnosis->threads[CANDIDATE] = changed.streams;
}

static bool find_split(const Upstream *upstream, const Traces *census, Diagnosis *diagnosis,
                       GError **error) {
  const TracedPair *pair = upstream->pair;
  g_autoptr(GArray) leads = g_array_new(FALSE, FALSE, sizeof(Lead));
  for (unsigned site = 1; site < pair->sites->len; site++) {
    Total own = total_of(upstream, census, pair->donor, site);
    /* Without a running total, later sites may only use what an earlier one has added up. */
    Lead lead = {site, is_running_total(own), is_running_total(own) ? own.latest : ~own.latest};
    if (site != upstream->mismatch->site &&
        regroups(site_at(pair->sites, site), own,
                 total_of(upstream, census, other_side(pair->donor), site)))
      g_array_append_val(leads, lead);
  }
  unsigned site = 0;
  if (!first_flowing(upstream, pair->donor, leads, &site, error))
    return false;
  if (!site)
    return true;
  blame_split(diagnosis, total_of(upstream, census, BASELINE, site),
              total_of(upstream, census, CANDIDATE, site));
  for (SideIndex side = 0; side < SIDE_COUNT; side++)
    diagnosis->blamed[side] = last_detail(upstream, census, side, site);
  return true;
}

/* Equally many threads can deal out a sum otherwise. Then its own additions are the mismatch. */
static bool find_own_split(const Upstream *upstream, Diagnosis *diagnosis, GError **error) {
  const TraceMismatch *mismatch = upstream->mismatch;
  const TraceSite *site = site_at(upstream->pair->sites, mismatch->site);
  if (!site_accumulates(site) ||
      trace_total(upstream->marked->of[BASELINE], mismatch->site).streams < 2)
    return true;
  g_autoptr(Order) order = order_new(upstream->pair, upstream->earlier);
  order->sites[mismatch->site].flags |= BMOA_ORDER_CENSUS;
  g_auto(Traces) census = {0};
  if (!order_run_both(order, &census, error))
    return false;
  Total base = trace_total(census.of[BASELINE], mismatch->site);
  Total changed = trace_total(census.of[CANDIDATE], mismatch->site);
  if (regroups(site, base, changed) && is_running_total(base) && mismatch->execution > 1) {
    blame_split(diagnosis, base, changed);
    memcpy(diagnosis->blamed, mismatch->details, sizeof diagnosis->blamed);
  }
  return true;
}

/* Mostly it is sums and calls that other code computes otherwise, not single products. */
static unsigned rank_of(const TraceSite *site, bool is_one_sided) {
  if (site->kind == BMOA_SITE_CALL || site->kind == BMOA_SITE_MATH)
    return is_one_sided && site->kind == BMOA_SITE_CALL ? 3 : 1;
  return site_accumulates(site) && !g_str_equal(site->operation, "fmul") ? 2 : 0;
}

static bool find_other_code(const Upstream *upstream, const Traces *census, Diagnosis *diagnosis,
                            GError **error) {
  const Sites *sites = upstream->pair->sites;
  for (SideIndex side = 0; side < SIDE_COUNT; side++) {
    g_autoptr(GArray) leads = g_array_new(FALSE, FALSE, sizeof(Lead));
    for (unsigned site = 1; site < sites->len; site++) {
      Total own = total_of(upstream, census, side, site);
      Total other = total_of(upstream, census, other_side(side), site);
      Lead lead = {site, rank_of(site_at(sites, site), !other.count), own.latest};
      if (own.latest && site != upstream->mismatch->site && own.count != other.count)
        g_array_append_val(leads, lead);
    }
    unsigned site = 0;
    if (!first_flowing(upstream, side, leads, &site, error))
      return false;
    if (site) {
      diagnosis->sign = SIGN_OTHER_OPERATIONS;
      diagnosis->blamed[side] = last_detail(upstream, census, side, site);
    }
  }
  return true;
}

/* One program that runs its operations more often on one side has been asked for something else. */
static bool has_other_code(const Upstream *upstream) {
  const TracedPair *pair = upstream->pair;
  const Traces *marked = upstream->marked;
  for (unsigned site = 1; site < pair->sites->len; site++)
    if (site_computes(site_at(pair->sites, site)) &&
        !trace_total(marked->of[BASELINE], site).count !=
            !trace_total(marked->of[CANDIDATE], site).count)
      return true;
  return have_other_programs(pair);
}

bool is_uneven(const TraceSite *site, Total base, Total changed) {
  return site_computes(site) &&
         (base.count != changed.count ||
          (base.digest != changed.digest && MAX(base.streams, changed.streams) > 1));
}

static bool is_uneven_at_mark(const Upstream *upstream, unsigned site) {
  return is_uneven(site_at(upstream->pair->sites, site),
                   total_of(upstream, upstream->marked, BASELINE, site),
                   total_of(upstream, upstream->marked, CANDIDATE, site));
}

static Order *order_census(const Upstream *upstream, SideIndex side) {
  Order *order = order_marking(upstream->pair, upstream->earlier, upstream->mismatch);
  for (unsigned site = 1; site < order->head.site_count; site++) {
    const Stream *stream =
        is_uneven_at_mark(upstream, site) ? stream_of(upstream, side, site) : NULL;
    if (!stream)
      continue;
    guint64 last = stream_count_at_mark(stream, site);
    order->sites[site].flags |= BMOA_ORDER_CENSUS;
    order_window(order, site, stream->id, (BmoaSpan){last - 1, last}, 0);
  }
  return order;
}

bool uneven_diagnose(const Upstream *upstream, Diagnosis *diagnosis, GError **error) {
  bool has_uneven = false;
  for (unsigned site = 1; site < upstream->pair->sites->len; site++)
    has_uneven |= is_uneven_at_mark(upstream, site);
  g_autoptr(Order) base = order_census(upstream, BASELINE);
  g_autoptr(Order) changed = order_census(upstream, CANDIDATE);
  g_auto(Traces) census = {0};
  if (has_uneven && !(order_run_each((const Order *[]){base, changed}, &census, error) &&
                      find_split(upstream, &census, diagnosis, error)))
    return false;
  if (!diagnosis->sign && !find_own_split(upstream, diagnosis, error))
    return false;
  const Traces *surveys = upstream->pair->surveys;
  bool may_be_code = has_uneven && !diagnosis->sign && has_other_code(upstream) &&
                     surveys->of[BASELINE]->busy_streams == surveys->of[CANDIDATE]->busy_streams;
  return !may_be_code || find_other_code(upstream, &census, diagnosis, error);
}
