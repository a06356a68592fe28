// Expansion terms as chips to accept or drop. With no search yet, the chips are searches to try.

import { byId, el, fill } from "../dom.js";
import { go } from "../state.js";

const OFFERED = 8;
const row = byId("suggestions");
let drawn;

export function showSuggestions(state, terms, result) {
  const fresh = terms.filter((term) => !state.add.includes(term) && !state.drop.includes(term)).slice(0, OFFERED);
  const starters = state.q ? [] : [...new Set(result?.main.map(({ label }) => label.split(",")[0]))].slice(0, OFFERED);
  const key = JSON.stringify([state.add, state.drop, fresh, starters]);
  if (key === drawn) return;
  drawn = key;

  const focused = [...row.querySelectorAll("button")].indexOf(document.activeElement);
  const chips = state.q
    ? [...state.add.map((term) => chip(term, state, true)), ...fresh.map((term) => chip(term, state, false))]
    : starters.map((q) => el("span", { class: "chip" }, el("button", { onclick: () => go({ q }) }, q)));
  fill(row, chips.length && el("span", { class: "hint" }, state.q ? "Also find" : "Try"), chips);
  row.querySelectorAll("button")[focused]?.focus();
}

function chip(term, state, accepted) {
  const others = state.add.filter((other) => other !== term);
  const toggle = () => go({ add: accepted ? others : [...others, term] });
  const drop = () => go({ add: others, drop: [...state.drop, term] }, { replace: !accepted });
  return el(
    "span",
    { class: accepted ? "chip accepted" : "chip" },
    el("button", { class: "accept", "aria-pressed": String(accepted), onclick: toggle }, term),
    el("button", { class: "drop", "aria-label": `Drop ${term}`, onclick: drop }, "×"),
  );
}
