// Runs the searches that a state stands for.

import { steps } from "../state.js";
import { call, indexPath, search } from "./api.js";
import { refusal } from "./errors.js";
import { PAGE, anyOf, hitValues, namedFields, searchBody, spanFilters } from "./request.js";
import { findGroup, readResult } from "./result.js";

const EXCERPT = 140;

export async function parseQuery(state, signal) {
  const body = {
    q: state.q,
    operator: state.match === "any" ? "or" : "and",
    fields: namedFields(state),
    also: state.add,
  };
  return call(indexPath(state.index, "_parse_query"), body, signal);
}

/**
 * Retrace each regrouping step, then cluster what is left. The result's `trail` has the `state` and the `names` picked
 * for each step. If a step's clusters are gone, the result is that of the step, and the trail marks it and the
 * later ones as `lost`.
 */
export async function explore(state, parsed, signal) {
  const [gathered, trail, notices] = [[], [], []];
  const all = steps(state);
  for (const step of all) {
    const result = await cluster(step, parsed, gathered, signal);
    if (result.error) throw result.error;
    const picked = step.pick.map((key, n) => findGroup(result, key, step.like[n]));
    const gone = step.pick.filter((_, n) => !picked[n]);
    if (gone.length || !picked.length) {
      const lost = all.slice(trail.length).map((later) => ({ state: later, names: later.pick, lost: true }));
      notices.push(`The documents have changed, and no cluster here is like ${quoted(gone)}. Pick again from these.`);
      return { ...result, trail: [...trail, ...lost], notices: [...notices, ...result.notices] };
    }
    picked.forEach(({ key }, n) => key === step.pick[n] || notices.push(renamed(step.pick[n], key)));
    const groups = [...new Set(picked)];
    trail.push({
      state: { ...step, pick: groups.map(({ key }) => key), like: [] },
      names: groups.map(({ name }) => name),
    });
    gathered.push(anyOf(groups.map(({ filter }) => filter)));
  }
  const result = await cluster(state, parsed, gathered, signal);
  return { ...result, trail, notices: [...notices, ...result.notices] };
}

const quoted = (labels) => labels.map((label) => `“${label}”`).join(" or ") || "those picked";

export const renamed = (before, now) => `The documents have changed. “${now}” is the cluster most like “${before}”.`;

async function cluster(state, parsed, gathered, signal) {
  const body = searchBody(state, parsed, gathered);
  const clustering = { ...body.ext.clustering, graph: true, excerpts: EXCERPT };
  const page = { size: PAGE, track_total_hits: true, ...hitValues(state, parsed) };
  const reply = await search(state.index, { ...body, ...page, ext: { clustering } }, signal);
  const result = { ...readResult(reply, parsed), state, parsed, body, gathered: [...gathered] };
  // The top hits of a log are copies of a few lines, and say nothing of how often each statement occurs.
  const misleads = result.logs && !state.sample && !result.counted && result.window < result.total;
  return misleads ? cluster({ ...state, sample: "random" }, parsed, gathered, signal) : result;
}

/** The clusters of a result as saved topics: the content of a file for `es-cluster topics`. */
export async function topicSet({ state, body }) {
  const clustering = { ...body.ext.clustering, topic_set: true };
  const { topic_set, error } = (await search(state.index, { ...body, size: 0, ext: { clustering } })).ext.clustering;
  if (error) throw refusal(200, error);
  return topic_set;
}

/** Terms that could widen the search, best first. */
export async function expand(state, parsed) {
  if (!parsed.words.length) return [];
  const [filter] = spanFilters(state, parsed);
  const body = { q: parsed.words.join(" "), filter, fields: namedFields(state) };
  return (await call(indexPath(state.index, "_expand"), body)).terms;
}
