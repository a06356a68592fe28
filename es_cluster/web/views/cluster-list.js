// The clusters as a list, best first.

import { byId, el, refill } from "../dom.js";
import { days } from "../format.js";
import {
  amount,
  byContext,
  drawTrends,
  flags,
  foldSingles,
  furtherTerms,
  nameOf,
  tickBox,
  trendSlot,
} from "./parts.js";
import { standsFor } from "./selection.js";

export function drawList(result) {
  const { main, singles, rest } = result;
  const list = (groups) =>
    el(
      "ul",
      {},
      groups.map((group) => row(result, group)),
    );
  const sections = byContext(main).map(({ heading, groups }) => [
    heading && el("h3", { class: "section", dir: "auto" }, heading),
    list(groups),
  ]);
  refill(byId("clusters"), sections, foldSingles(singles, list, !main.length), list(rest));
  drawTrends(result, byId("clusters"));
}

function row(result, group) {
  const compared = group.before !== undefined;
  let detail = group.template ? "" : furtherTerms(group).slice(0, 5).join(", ");
  if (group.start !== null) detail = days(group.start, group.end);
  if (compared) detail = `${amount(result, group.before)} before`;
  const marks = flags(group).filter(Boolean);
  return el(
    "li",
    { "data-row": true, ...standsFor(group) },
    tickBox(group),
    el(
      "button",
      standsFor(group),
      nameOf(group),
      el("span", { class: "size" }, amount(result, group.total)),
      (detail || marks.length) &&
        el("span", { class: "detail" }, marks, el("span", { dir: "auto" }, detail), compared && trendSlot(group)),
    ),
  );
}
