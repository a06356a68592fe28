// The plain inputs: the search and context boxes, and every control that names its part of the state.

import { byId, el, fill } from "../dom.js";
import { current, go } from "../state.js";

const TYPING_PAUSE = 250;
const bound = document.querySelectorAll("[data-state]");
const context = byId("context");
let last = {};
let offered = {};
let pause;

for (const input of bound) {
  const name = input.dataset.state;
  input.addEventListener("change", () => go({ [name]: input.value.trim() }, { replace: name === "view" }));
}

context.addEventListener("input", () => {
  clearTimeout(pause);
  pause = setTimeout(() => {
    const words = context.value.trim();
    // One entry in the history for a context, not one for each pause in typing it.
    go({ context: words }, { replace: Boolean(words && current().context) });
  }, TYPING_PAUSE);
});

/** The view to show: the one chosen, or else the one that suits the result. */
export const viewOf = (state, result) =>
  state.view || (result?.events ? "timeline" : result?.logs || result?.baseline ? "table" : "map");

export function showFields(state, result) {
  // A box is written only when its part of the state moves, so that half-typed text survives.
  for (const name of ["q", "context", "fields"]) {
    if (state[name] !== last[name] && state[name] !== byId(name).value.trim()) byId(name).value = state[name];
  }
  const shown = { ...state, method: state.method || (result?.logs ? "logs" : "topics"), view: viewOf(state, result) };
  for (const input of bound) {
    const value = shown[input.dataset.state];
    if (input.type === "radio") input.checked = input.value === value;
    else if (input.matches("select")) input.value = value;
  }
  last = state;
}

/** Offer the index's own fields, and an example of a context taken from the hits. */
export function showSchema(state, parsed, result) {
  if (parsed === offered.parsed && result === offered.result) return;
  offered = { parsed, result };
  const offer = (id, blank, names) => {
    const options = [...new Set(["", ...names, state[id]])].map((name) => el("option", { value: name }, name || blank));
    fill(byId(id), options).value = state[id];
  };
  const read = result ? [...result.read.titles, ...result.read.texts] : [];
  const keywords = parsed?.keyword_fields.filter((name) => !read.includes(name.replace(/\.keyword$/, "")));
  offer("by", "None", keywords ?? []);
  offer("date", parsed?.date_field ? `Automatic (${parsed.date_field})` : "Automatic", parsed?.date_fields ?? []);
  byId("fields").placeholder = result?.readFields?.join(", ") || "title^2, text";
  const example = result && widestName(result);
  context.placeholder = example ? `a name, like ${example}` : "names or words";
}

/** Of the clusters' terms, the name that most clusters mention: regrouping around it changes most. */
function widestName({ main, logs }) {
  const names = new Set(
    main.flatMap(({ terms }) => terms.slice(0, 5)).filter((term) => /^[A-Z][a-z]{2,11}$/.test(term)),
  );
  const alone = / [a-z]+ ([A-Z][a-z]+)\b(?! ?[A-Z])/g; // not a sentence's first word, nor part of a longer name
  const mentions = main.flatMap(({ hits }) => [
    ...new Set(hits.flatMap(({ text }) => Array.from(text.matchAll(alone), ([, name]) => name))),
  ]);
  const spread = [
    ...Map.groupBy(
      mentions.filter((name) => names.has(name)),
      String,
    ).values(),
  ];
  return logs ? undefined : spread.filter(({ length }) => length > 1).sort((a, b) => b.length - a.length)[0]?.[0];
}
