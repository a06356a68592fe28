// The plain inputs: the search and context boxes, and every control that names its part of the state.

import { byId, el, fill } from "../dom.js";
import { current, go } from "../state.js";

const TYPING_PAUSE = 250;
const bound = document.querySelectorAll("[data-state]");
const context = byId("context");
let last = {};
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

export function showFields(state) {
  // A box is written only when its part of the state moves, so that half-typed text survives.
  for (const name of ["q", "context"]) {
    if (state[name] !== last[name] && state[name] !== byId(name).value.trim()) byId(name).value = state[name];
  }
  for (const input of bound) {
    const value = state[input.dataset.state];
    if (input.type === "radio") input.checked = input.value === value;
    else input.value = value;
  }
  last = state;
}

/** Offer the index's own fields, and an example of a context taken from the hits. */
export function showSchema(state, schema, result) {
  const offer = (id, blank, names) => {
    const options = [...new Set(["", ...names, state[id]])].map((name) => el("option", { value: name }, name || blank));
    fill(byId(id), options).value = state[id];
  };
  offer("by", "None", schema?.keywords ?? []);
  offer("date", "Automatic", schema?.dates ?? []);
  byId("fields").placeholder = schema?.fields.join(", ") ?? "title^2, text";
  const example = result && widestName(result);
  context.placeholder = example ? `a name or word, like ${example}` : "names or words";
}

/** The name in the term graph that most clusters mention: regrouping around it changes most. */
function widestName({ graph, main }) {
  const names = graph.nodes.filter(({ term, cluster }) => cluster != null && /^\p{Lu}\p{Ll}{2,11}$/u.test(term));
  const texts = main.map(({ hits }) => hits.map(({ text }) => text.slice(0, 1000)).join(" "));
  const spread = ({ term }) => {
    const alone = new RegExp(` [a-z]+ ${term}(?! ?[A-Z]|[a-z])`); // not a sentence's first word, nor part of a name
    return texts.filter((text) => alone.test(text)).length;
  };
  const leading = names.sort((a, b) => b.rank - a.rank).slice(0, 12);
  return leading
    .map((node) => [spread(node), node.term])
    .filter(([n]) => n > 1)
    .sort((a, b) => b[0] - a[0])[0]?.[1];
}
