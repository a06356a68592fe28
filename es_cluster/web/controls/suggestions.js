// Expansion terms as chips to accept or drop. With no search yet, the chips are searches to try.

import { byId, el, fill } from "../dom.js";
import { current, go } from "../state.js";

const OFFERED = 8;
const [row, acceptedRow, offeredRow] = ["suggestions", "accepted", "offered"].map(byId);
let drawn;

/** `terms` are those of the current state's words, so no chip outlives its search. */
export function showSuggestions(state, terms, result) {
  const fresh = terms.filter(({ term }) => !state.add.includes(term) && !state.drop.includes(term)).slice(0, OFFERED);
  const labels = state.q || result?.logs ? [] : (result?.main.map(({ label }) => label.split(",")[0]) ?? []);
  const starters = [...new Set(labels)].slice(0, OFFERED);
  const key = JSON.stringify([state.add, fresh, starters]);
  if (key === drawn) return;
  drawn = key;

  const focused = row.contains(document.activeElement) ? buttons().indexOf(document.activeElement) : -1;
  const title = starters.length ? "Try" : (state.add.length || fresh.length) && "Also find";
  fill(
    acceptedRow,
    title && el("span", { class: "hint" }, title),
    state.add.map((term) => chip({ term }, true)),
  );
  fill(
    offeredRow,
    fresh.map((found) => chip(found, false)),
    starters.map((q) => el("span", { class: "chip" }, el("button", { onclick: () => go({ q }) }, q))),
  );
  if (focused < 0) rest(row.querySelector("button"), false);
  else rest(buttons()[focused] ?? buttons().at(-1), true);
}

function chip({ term, sense }, accepted) {
  const others = () => current().add.filter((other) => other !== term);
  const toggle = () => go({ add: accepted ? others() : [...others(), term] });
  const drop = () => go({ add: others(), drop: [...current().drop, term] }, { replace: !accepted });
  return el(
    "span",
    { class: accepted ? "chip accepted" : "chip" },
    el("button", { class: "accept", "aria-pressed": String(accepted), onclick: toggle }, term),
    el("button", { class: "drop", "aria-label": `Drop ${term}`, onclick: drop }, "×"),
  );
}

/** Those in sight: offered chips that do not fit wrap onto a hidden line. */
function buttons() {
  const { bottom } = offeredRow.getBoundingClientRect();
  const inSight = (button) => acceptedRow.contains(button) || button.getBoundingClientRect().top < bottom;
  return [...row.querySelectorAll("button")].filter(inSight);
}

/** Make one button the row's only Tab stop. The arrows move among them. */
function rest(button, focus) {
  for (const other of row.querySelectorAll("button")) other.tabIndex = other === button ? 0 : -1;
  if (focus) button?.focus();
}

row.addEventListener("keydown", ({ key, target }) => {
  const shown = buttons();
  const next = shown[shown.indexOf(target) + { ArrowRight: 1, ArrowLeft: -1 }[key]];
  if (next) rest(next, true);
});
