// The state of the page: what is searched, how it is grouped and what is open. It lives in the URL's fragment, which
// no server sees or logs.

const SEARCH = { index: "", q: "", match: "all", from: "", to: "", add: [], fields: "", date: "" };
const GROUPING = { method: "", context: "", by: "", granularity: "normal", window: "", sample: "", compare: "" };
// `like` recognises the open cluster if its label has changed. `term` and `side` choose among that cluster's matches.
export const NOTHING_OPEN = { open: "", like: [], hit: "", term: "", side: "" };
const SELECTION = { ...NOTHING_OPEN, pick: [] };
const DEFAULTS = { ...SEARCH, ...GROUPING, gather: [], drop: [], view: "", ...SELECTION };
const CHOICES = {
  match: ["all", "any"],
  method: ["topics", "events", "logs"],
  granularity: ["coarse", "normal", "fine"],
  sample: ["top", "random"],
  compare: ["previous"],
  side: ["before"],
  view: ["map", "table", "graph", "timeline"],
};

const part = (state, keys) => Object.fromEntries(Object.keys(keys).map((key) => [key, state[key]]));
const differ = (a, b, keys) => encode(part(a, keys)) !== encode(part(b, keys));

function encode(state) {
  const changed = Object.entries(state).filter(([key, value]) => value !== DEFAULTS[key]);
  return String(new URLSearchParams(changed.flatMap(([key, value]) => [value].flat().map((one) => [key, one]))));
}

function decode(text) {
  const given = new URLSearchParams(text);
  const state = {};
  for (const [key, usual] of Object.entries(DEFAULTS)) {
    state[key] = Array.isArray(usual) ? given.getAll(key) : (given.get(key) ?? usual);
    if (CHOICES[key]?.includes(state[key]) === false) state[key] = usual;
  }
  return state;
}

export const current = () => decode(location.hash.slice(1));

/** Equal for two states that show the same clusters. */
export const resultKey = (state) => encode(part(state, { ...SEARCH, ...GROUPING, gather: [] }));

/** Equal for two states that have the same terms to suggest. */
export const wordsKey = (state) => encode({ ...part(state, SEARCH), add: [] });

/** Apply changes, and forget whatever they make meaningless. */
export function go(changes, { replace = false } = {}) {
  const before = current();
  const after = { ...before, ...changes };
  if (before.index && after.index !== before.index) {
    Object.assign(after, { from: "", to: "", fields: "", date: "", by: "", method: "", add: [], drop: [] });
  }
  if (after.q !== before.q) Object.assign(after, { add: [], drop: [], context: "" });
  if (!after.from || !after.to || after.method === "events") after.compare = "";
  if (before.index && differ(before, after, SEARCH)) after.gather = [];
  if (before.index && resultKey(before) !== resultKey(after)) Object.assign(after, SELECTION, only(changes, SELECTION));
  if (after.method !== before.method || after.compare !== before.compare) after.view = changes.view ?? "";
  const same = encode(after) === encode(before);
  history[replace || same ? "replaceState" : "pushState"](null, "", `#${encode(after)}`);
  dispatchEvent(new Event("statechange"));
}

const only = (changes, keys) => Object.fromEntries(Object.entries(changes).filter(([key]) => key in keys));

// A regrouping step is kept as the clusters picked and the grouping that offered them. The same search gives the same
// clusters, so that finds the same hits again, and a link stays short and carries no query DSL.

export const encodeStep = (state, groups) =>
  encode({ ...part(state, GROUPING), pick: groups.map(({ key }) => key), like: groups.map(({ like }) => like) });

/** The state in which each step's clusters were picked. */
export const steps = (state) =>
  state.gather.map((step, depth) => ({
    ...state,
    ...part(decode(step), { ...GROUPING, ...SELECTION }),
    gather: state.gather.slice(0, depth),
  }));
