// Runs the searches that a state stands for.

import { steps } from "../state.js";
import { call, indexPath, search } from "./api.js";
import { PAGE, gatherFilter, queryWords, searchBody, spanFilters } from "./request.js";
import { readHit, readResult } from "./result.js";

/** Retrace each step of scatter/gather, then cluster what is left. */
export async function explore(state, schema, signal) {
  const gathered = [];
  for (const step of steps(state)) {
    const { groups } = await cluster(step, schema, gathered, signal);
    const picked = groups.filter((group) => step.pick.includes(group.key));
    if (!picked.length || picked.length < step.pick.length) {
      throw new Error("The index has changed, and the clusters picked here are gone. Search again to start over.");
    }
    gathered.push(gatherFilter(picked));
  }
  return cluster(state, schema, gathered, signal);
}

async function cluster(state, schema, gathered, signal) {
  const body = searchBody(state, schema, gathered);
  const clustering = { ...body.ext.clustering, graph: true, hit_fields: schema.source.slice(0, 50) };
  const page = { size: PAGE, track_total_hits: true, _source: schema.source };
  const reply = await search(state.index, { ...body, ...page, ext: { clustering } }, signal);
  return {
    ...readResult(reply, schema),
    index: state.index,
    words: [...queryWords(state.q), ...state.add],
    schema,
    body,
  };
}

/** The next page of the plain ranked list. */
export async function nextPage({ index, body: { query, sort }, schema }, from) {
  const reply = await search(index, { query, sort, from, size: PAGE, _source: schema.source });
  return reply.hits.hits.map((hit) => readHit(hit, schema));
}

/** Terms that could widen the search, best first. */
export async function expand(state, schema, signal) {
  const q = queryWords(state.q).join(" ");
  if (!q) return [];
  const [filter] = spanFilters(state, schema);
  const body = { q, filter, fields: schema.chosen.fields };
  const { terms } = await call(indexPath(state.index, "_expand"), body, signal);
  return terms.map(({ term }) => term);
}
