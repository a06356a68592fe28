// Counts over time: of all matches for the time span's chart, and of each cluster for its small one.

import { DAY, HOUR, MINUTE } from "../format.js";
import { aggregate } from "./api.js";
import { queryOver } from "./paging.js";
import { dateField, spanOf } from "./request.js";

const STEPS = [
  ...[1, 5, 15, 30].map((n) => n * 1000),
  ...[1, 2, 5, 10, 15, 30].map((n) => n * MINUTE),
  ...[1, 2, 3, 6, 12].map((n) => n * HOUR),
  ...[1, 2, 3, 7, 14, 30, 91, 365].map((n) => n * DAY),
];
const TREND_BARS = 32;
const MOST_TRENDS = 300;
const MOST_COUNTED = 100_000; // matches; of more, a random part gives the same shape for less work

/** The first and the last date among a query's matches, or undefined if none has a date. */
export async function dateBounds(index, query, field) {
  const { first, last } =
    (await aggregate(index, query, { first: { min: { field } }, last: { max: { field } } })) ?? {};
  return typeof first?.value === "number" ? [first.value, last.value] : undefined;
}

/** At most about `most` bars of a round width that cover a span. One of them starts at `anchor`. */
export function barsOver([start, end], most, anchor = 0) {
  const width = STEPS.find((step) => (end - start) / step <= most) ?? DAY * Math.ceil((end - start) / most / DAY);
  const first = anchor + Math.floor((start - anchor) / width) * width;
  const length = Math.max(1, Math.ceil((end - first) / width));
  const offset = ((anchor % width) + width) % width;
  return {
    first,
    width,
    length,
    aggregation: (field) => ({
      date_histogram: { field, fixed_interval: `${width}ms`, offset: `${offset}ms`, min_doc_count: 1 },
    }),
    counts({ buckets }) {
      const found = new Map(buckets.map(({ key, doc_count }) => [key, doc_count]));
      return Array.from({ length }, (_, n) => found.get(first + n * width) ?? 0);
    },
  };
}

/** Each group's `counts` over the `bars`. The first `earlier` bars are in the span before. */
export async function trendsOf(result) {
  const { state, parsed, baseline } = result;
  const field = dateField(state, parsed);
  let [start, end] = spanOf(state);
  if (start === null || end === null) {
    const bounds = await dateBounds(state.index, result.body.query, field);
    if (!bounds) return undefined;
    [start, end] = [bounds[0], bounds[1] + 1];
  }
  const span = [baseline?.span[0] ?? start, end];
  const bars = barsOver(span, TREND_BARS, baseline ? start : 0);
  const groups = result.groups.slice(0, MOST_TRENDS);
  const share = MOST_COUNTED / (result.total + (baseline?.total ?? 0));
  const query = queryOver(result, span);
  const draw = { query, random_score: {}, boost_mode: "replace", min_score: 1 - share };
  const each = { filters: { filters: groups.map(({ filter }) => filter) }, aggs: { bars: bars.aggregation(field) } };
  const found = await aggregate(state.index, share < 1 ? { function_score: draw } : query, { each });
  return {
    bars,
    sampled: share < 1,
    earlier: baseline ? (start - bars.first) / bars.width : 0,
    counts: new Map(groups.map((group, n) => [group.key, bars.counts(found.each.buckets[n].bars)])),
  };
}
