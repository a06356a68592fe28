// Fetches whole hits, a page at a time. A pager's `next()` gives the next page's `hits`, and the `total` if it is known.

import { search } from "./api.js";
import { parseQuery } from "./explore.js";
import { PAGE, dateField, hitValues, idsClause, rangeClause, within } from "./request.js";
import { readHit } from "./result.js";

const BATCH = 500;

async function fetchHits(result, body) {
  const { state, parsed, read } = result;
  const reply = await search(state.index, { ...body, ...hitValues(state, parsed, [...read.titles, ...read.texts]) });
  return { hits: reply.hits.hits.map((hit) => readHit(hit, read)), total: reply.hits.total?.value };
}

/** The whole text of hits that a cluster listed. One that has no `_source`, or is gone, keeps its excerpt. */
export async function inFull(result, excerpts) {
  const found = new Map();
  for (let from = 0; from < excerpts.length; from += BATCH) {
    const some = excerpts.slice(from, from + BATCH);
    const { hits } = await fetchHits(result, { query: idsClause(some), size: some.length });
    for (const hit of hits) if (hit.title || hit.text) found.set(hit.key, hit);
  }
  return excerpts.map((excerpt) => ({ ...(found.get(excerpt.key) ?? excerpt), time: excerpt.time }));
}

/** The start of the ranked list, as long as a window would have been. */
export async function topHits(result) {
  const { query, sort } = result.body;
  return (await fetchHits(result, { query, sort, size: Number(result.state.window) || 200 })).hits;
}

/** The matches of a query, in the order of the search on screen. */
function matchPager(result, query, from = 0) {
  return async () => {
    const page = await fetchHits(result, { query, sort: result.body.sort, from, size: PAGE, track_total_hits: true });
    from += page.hits.length;
    return page;
  };
}

/** The search's own ranked list, after the page that came with the result. */
export const rankedPager = (result) => matchPager(result, result.body.query, result.ranked.length);

/** The matches that a filter finds, other than these hits. */
export function othersPager(result, filter, hits) {
  const unread = hits.length ? [{ bool: { must_not: [idsClause(hits)] } }] : [];
  return matchPager(result, within(result.body.query, filter, ...unread));
}

/** All of a group's matches: first the hits that were read, and then the others. */
export function groupPager(result, group, firstPage = PAGE) {
  const read = group.hits;
  const others = othersPager(result, group.filter, read);
  let [from, total] = [0, group.total];
  return async () => {
    total ??= (await othersPager(result, group.filter, [])()).total;
    const hits = await inFull(result, read.slice(from, from + (from ? PAGE : firstPage)));
    if (hits.length < PAGE && (total !== read.length || result.estimated)) {
      const page = await others();
      hits.push(...page.hits);
      total = read.length + page.total;
    }
    from += hits.length;
    return { hits, total };
  };
}

/** The search on screen, over another time span. */
export const queryOver = ({ state, parsed, gathered }, span) =>
  within(parsed.query, rangeClause(dateField(state, parsed), span), ...gathered);

/** A group's matches in the search's order: only those that hold a `term`, if given, and in the span on that `side`. */
export function narrowedPager(result, group, { term, side }) {
  const query = side ? queryOver(result, result.baseline.span) : result.body.query;
  const phrase = { ...result.state, q: `"${term.replace(/["“”\\]/g, " ")}"`, add: [] };
  let next;
  return async () => {
    next ??= matchPager(result, within(query, group.filter, ...(term ? [(await parseQuery(phrase)).query] : [])));
    return next();
  };
}
