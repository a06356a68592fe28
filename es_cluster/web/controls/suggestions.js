// Expansion terms as chips to accept or drop. With no search yet, the chips are searches to try.

import { byId, el, fill } from "../dom.js";
import { current, go } from "../state.js";

const OFFERED = 8;
const LONGEST_STARTER = 4; // words; a longer label is a sentence, and no search to try
const [row, acceptedRow, offeredRow, menu, sheet] = ["chips", "accepted", "offered", "terms", "senses"].map(byId);
let drawn;

/** `terms` are those of the current state's words, so no chip outlives its search. */
export function showSuggestions(state, terms, result) {
  const kept = terms.filter(({ term }) => !state.drop.includes(term));
  const senses = [...Map.groupBy(kept, ({ sense }) => sense ?? "")];
  const fresh = inTurns(senses.map(([, some]) => some.filter(({ term }) => !state.add.includes(term))));
  const labels = state.q || result?.logs ? [] : (result?.main.map(({ label }) => label.split(",")[0]) ?? []);
  const starters = [...new Set(labels)].filter((label) => label.split(" ").length <= LONGEST_STARTER);
  const key = JSON.stringify([state.add, kept, starters]);
  if (key === drawn) return;
  drawn = key;

  const focused = row.contains(document.activeElement) ? buttons().indexOf(document.activeElement) : -1;
  const title = starters.length ? "Try" : (state.add.length || fresh.length) && "Also find";
  const start = (q) => el("span", { class: "chip" }, el("button", { onclick: () => go({ q }) }, q));
  fill(
    acceptedRow,
    title && el("span", { class: "hint" }, title),
    state.add.map((term) => chip(term, true)),
  );
  fill(
    offeredRow,
    fresh.slice(0, OFFERED).map(({ term }) => chip(term, false)),
    starters.slice(0, OFFERED).map(start),
  );
  if (focused < 0) rest(row.querySelector("button"), false);
  else rest(buttons()[focused] ?? buttons().at(-1), true);
  drawSenses(senses, state);
}

/** The first of each list, then the second of each, and so on: the few chips in sight then cover every sense. */
const inTurns = (lists) =>
  lists
    .flatMap((list) => list.map((item, turn) => ({ item, turn })))
    .sort((a, b) => a.turn - b.turn)
    .map(({ item }) => item);

/** All of the terms, under a heading for each sense of the search's words. */
function drawSenses(senses, { add }) {
  const focused = sheet.querySelector(":focus")?.textContent;
  const option = ({ term }) =>
    el("span", { class: add.includes(term) ? "chip accepted" : "chip" }, toggle(term, add.includes(term)));
  const section = ([sense, terms]) => [
    senses.length > 1 && el("h3", { class: "hint", dir: "auto" }, sense ? `As in “${sense}”` : "In any sense"),
    el("p", {}, terms.map(option)),
  ];
  menu.hidden = !senses.length;
  menu.querySelector("summary").textContent = senses.length > 1 ? `${senses.length} senses` : "More";
  fill(sheet, senses.map(section));
  [...sheet.querySelectorAll("button")].find(({ textContent }) => textContent === focused)?.focus();
}

const without = (term) => current().add.filter((other) => other !== term);

function toggle(term, accepted) {
  const onclick = () => go({ add: accepted ? without(term) : [...without(term), term] });
  return el("button", { class: "accept", "aria-pressed": String(accepted), onclick }, term);
}

function chip(term, accepted) {
  const drop = () => go({ add: without(term), drop: [...current().drop, term] }, { replace: !accepted });
  return el(
    "span",
    { class: accepted ? "chip accepted" : "chip" },
    toggle(term, accepted),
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
