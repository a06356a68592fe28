// The clusters as a table: each one's count, its count in the span before, and a small chart over time.

import { dateField } from "../data/request.js";
import { byId, el, refill } from "../dom.js";
import { count, number, percent } from "../format.js";
import { amount, byContext, drawTrends, flags, nameOf, tickBox, trendSlot } from "./parts.js";
import { standsFor } from "./selection.js";

const KINDS = {
  new: ({ change }) => change === "new",
  growing: ({ change }) => change === "growing",
  "with errors": ({ alarm }) => alarm,
  rare: ({ rare }) => rare,
};

let chosen = {}; // the `result` on screen, the `column` and `direction` that it is sorted by, and the `kind` of rows

function columnsOf(result) {
  const difference = ({ total, before }) => total - before;
  const signed = (n) => (n > 0 ? "+" : n < 0 ? "−" : "") + amount(result, Math.abs(n));
  const total = { name: "Count", value: (group) => group.total, cell: (group) => amount(result, group.total) };
  const compared = [
    { name: "Before", value: ({ before }) => before, cell: ({ before }) => amount(result, before), side: "before" },
    { name: "Change", value: difference, cell: (group) => signed(difference(group)) },
  ];
  const share = {
    name: "Share",
    cell: (group) => percent(group.total / (result.counted ? result.total : result.window)),
  };
  return [total, ...(result.clusters.some(({ before }) => before !== undefined) ? compared : [share])];
}

/** `redrawn` is called whenever a click on a heading has drawn the rows again. */
export function drawTable(result, redrawn) {
  if (result !== chosen.result) chosen = { result };
  const columns = columnsOf(result);
  const dated = result.parsed.date_fields.includes(dateField(result.state, result.parsed));
  const choose = (choice) => (event) => {
    const position = [...byId("table").querySelectorAll("thead button")].indexOf(event.currentTarget);
    Object.assign(chosen, choice);
    drawTable(result, redrawn);
    redrawn();
    byId("table").querySelectorAll("thead button")[position].focus();
  };
  const heads = [
    el("td"),
    el("th", { class: "kinds" }, kindButtons(result, choose)),
    columns.map((column) => heading(column, choose)),
    dated && el("th", { class: "over-time" }, "Over time"),
  ];
  const by = columns.find(({ name }) => name === chosen.column);
  const ordered = (groups) => (by ? groups.toSorted((a, b) => chosen.direction * (by.value(a) - by.value(b))) : groups);
  const section = ({ heading: text, groups }) =>
    el(
      "tbody",
      {},
      text && el("tr", {}, el("th", { class: "section", colspan: 9, scope: "rowgroup", dir: "auto" }, text)),
      ordered(groups).map((group) => row(group, columns, dated)),
    );
  const sections = chosen.kind
    ? byContext(result.clusters.filter(KINDS[chosen.kind]))
    : [...byContext(result.clusters), { groups: result.rest }];
  refill(byId("table"), el("table", {}, el("thead", {}, el("tr", {}, heads)), sections.map(section)));
  drawTrends(result, byId("table"));
}

/** Such as "230 templates", "61 with errors" and "150 rare". Each shows only those rows. */
function kindButtons({ clusters, noun }, choose) {
  const button = (kind, text) =>
    el("button", { "aria-pressed": String(kind === chosen.kind), onclick: choose({ kind }) }, text);
  const some = Object.entries(KINDS).map(([kind, test]) => [kind, clusters.filter(test).length]);
  return [
    button(undefined, count(clusters.length, noun)),
    some.map(([kind, n]) => n && button(kind, `${number(n)} ${kind}`)),
  ];
}

function heading({ name, value }, choose) {
  const sorted = name === chosen.column;
  const onclick = choose({ column: name, direction: sorted ? -chosen.direction : -1 });
  const order = sorted && (chosen.direction < 0 ? "descending" : "ascending");
  return el(
    "th",
    { class: `figure ${name.toLowerCase()}`, "aria-sort": order },
    value ? el("button", { onclick }, name) : name,
  );
}

function row(group, columns, dated) {
  const figure = ({ name, cell, side }) =>
    el(
      "td",
      { class: `figure ${name.toLowerCase()}`, ...(side && { ...standsFor(group), "data-side": side }) },
      cell(group),
    );
  return el(
    "tr",
    { "data-row": true, ...standsFor(group) },
    el("td", {}, tickBox(group)),
    el("th", { scope: "row" }, el("button", standsFor(group), nameOf(group, true), flags(group))),
    columns.map(figure),
    dated && el("td", { class: "over-time" }, trendSlot(group)),
  );
}
