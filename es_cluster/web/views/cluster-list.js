// The clusters as a list, best first.

import { byId, el, fill } from "../dom.js";
import { count, days, number } from "../format.js";
import { standsFor } from "./selection.js";

export function drawList({ main, singles, rest, events }) {
  byId("clusters-title").textContent = count(main.length, events ? "event" : "topic");
  const list = (groups) => el("ul", {}, groups.map(row));
  fill(byId("clusters"), list(main), foldSingles(singles, list, !main.length), list(rest)).scrollTop = 0;
}

/** Events that only one hit reports, folded away. */
export const foldSingles = (singles, draw, open) =>
  singles.length &&
  el("details", { class: "fold", open }, el("summary", {}, count(singles.length, "single report")), draw(singles));

/** A group's terms that its label does not already say. */
export function furtherTerms({ label, terms }) {
  const said = label.toLowerCase();
  return terms.filter((term) => !said.includes(term.toLowerCase()));
}

function row(group) {
  const detail = group.start === null ? furtherTerms(group).slice(0, 5).join(", ") : days(group.start, group.end);
  const box = { type: "checkbox", "aria-label": `Pick ${group.key}`, disabled: !group.filter };
  return el(
    "li",
    standsFor(group),
    el("input", { ...box, ...standsFor(group) }),
    el(
      "button",
      standsFor(group),
      el("span", { class: "label", dir: "auto" }, group.name),
      el("span", { class: "size" }, number(group.hits.length)),
      detail && el("span", { class: "detail", dir: "auto" }, detail),
    ),
  );
}
