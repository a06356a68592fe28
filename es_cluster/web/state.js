// All that the page shows follows from the URL's fragment, which no server sees or logs.

const SEARCH = { index: "", q: "", from: "", to: "", add: [], fields: "", date: "" };
const GROUPING = { method: "topics", context: "", by: "", granularity: "normal", window: "" };
const SELECTION = { open: "", hit: "", pick: [] };
const DEFAULTS = { ...SEARCH, ...GROUPING, gather: [], drop: [], view: "map", ...SELECTION };
const CHOICES = {
  method: ["topics", "events"],
  granularity: ["coarse", "normal", "fine"],
  view: ["map", "graph", "timeline"],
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

/** Apply changes, and forget whatever they make meaningless. */
export function go(changes, { replace = false } = {}) {
  const before = current();
  const after = { ...before, ...changes };
  if (before.index && after.index !== before.index) {
    Object.assign(after, { from: "", to: "", fields: "", date: "", by: "" });
  }
  if (after.q !== before.q) Object.assign(after, { add: [], drop: [], context: "" });
  if (before.index && differ(before, after, SEARCH)) after.gather = [];
  if (before.index && resultKey(before) !== resultKey(after)) Object.assign(after, SELECTION, changes);
  if (after.method !== before.method) after.view = changes.view ?? (after.method === "events" ? "timeline" : "map");
  const same = encode(after) === encode(before);
  history[replace || same ? "replaceState" : "pushState"](null, "", `#${encode(after)}`);
  dispatchEvent(new Event("statechange"));
}

export function watch(listener) {
  for (const type of ["statechange", "popstate"]) addEventListener(type, () => listener(current()));
}

// A step of scatter/gather is kept as the labels picked and the grouping that offered them. Answers are repeatable,
// so that finds the same hits again, and a link stays short and carries no query DSL.

export function gather(labels) {
  const state = current();
  go({ gather: [...state.gather, encode({ ...part(state, GROUPING), pick: labels })], context: "", by: "" });
}

/** The state in which each step's clusters were picked. */
export const steps = (state) =>
  state.gather.map((step, depth) => ({
    ...state,
    ...part(decode(step), { ...GROUPING, ...SELECTION }),
    gather: state.gather.slice(0, depth),
  }));
