// The one owner of what the page shows. When the state changes it runs the searches that are needed, and tells the
// page to redraw. It touches no element itself.

import { forget, listIndices } from "./data/api.js";
import { expand, explore, parseQuery } from "./data/explore.js";
import { current, go, resultKey, wordsKey } from "./state.js";

const RETRY_PAUSE = 5000;

let shown = {}; // of the last search that finished: its `key`, what was `parsed`, and its `result` or `error`
let running = null; // the `key` and `controller` of the search under way
let suggested = {}; // the `key` of a search's words, and their `terms`
let indices; // undefined until they have been listed
let tasks = 0;
let retry;
let listener = () => {};

/** Whether the clusters on screen belong to an earlier state than the current one. */
export const isStale = () => running !== null;

/** Change the state in answer to a click on the results. A click on results that are being replaced does nothing. */
export function act(changes, how) {
  if (!isStale()) go(changes, how);
}

/** Search again, and reuse no earlier reply. */
export function searchAnew(changes = {}) {
  forget();
  stop();
  shown = { ...shown, key: undefined };
  suggested = {};
  go(changes);
}

/** Count the page as busy until this settles. */
export async function track(promise) {
  tasks++;
  dispatchEvent(new Event("busychange"));
  try {
    return await promise;
  } finally {
    tasks--;
    dispatchEvent(new Event("busychange"));
  }
}

export const isBusy = () => tasks > 0;

export function subscribe(given) {
  listener = given;
  publish();
}

function publish() {
  const state = current();
  const terms = suggested.key === wordsKey(state) ? suggested.terms : [];
  listener({ state, ...shown, stale: isStale(), terms, indices });
}

function stop() {
  clearTimeout(retry);
  running?.controller.abort();
  running = null;
}

function update() {
  const state = current();
  const key = resultKey(state);
  if (key !== running?.key) {
    if (running || key !== shown.key) stop();
    if (key !== shown.key) {
      running = { key, controller: new AbortController() };
      track(run(state, key, running.controller.signal));
    }
  }
  publish();
}

async function run(state, key, signal) {
  const found = {};
  try {
    if (state.index) {
      found.parsed = await parseQuery(state, signal);
      const exploring = explore(state, found.parsed, signal);
      dispatchEvent(new Event("searchsent"));
      found.result = await exploring;
    } else {
      indices = await listIndices(signal);
      if (indices.length && !signal.aborted) return go({ index: indices[0] }, { replace: true });
    }
  } catch (error) {
    found.error = error;
  }
  if (signal.aborted) return;
  running = null;
  shown = { key, ...found };
  if (found.error?.outage) retry = setTimeout(searchAnew, RETRY_PAUSE);
  publish();
  if (state.index && !found.error?.outage) await Promise.all([suggest(state, found), list()]);
}

// These two are extras: they wait for the result, and it stands without them.

async function suggest(state, { parsed, result }) {
  const key = wordsKey(state);
  if (!result || result.logs || key === suggested.key) return;
  const terms = await expand(state, parsed).catch(() => undefined);
  if (!terms || key !== wordsKey(current())) return;
  suggested = { key, terms };
  publish();
}

async function list() {
  if (indices) return;
  indices = await listIndices().catch(() => undefined);
  publish();
}

for (const type of ["statechange", "popstate"]) addEventListener(type, update);
update();
