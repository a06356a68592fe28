// The clusters as a table: each one's count, its count in the span before, and a small chart over time.

import { dateField } from "../data/request.js";
import { byId, el, refill } from "../dom.js";
import { percent } from "../format.js";
import { amount, byContext, drawTrends, flags, nameOf, tickBox, trendSlot } from "./parts.js";
import { standsFor } from "./selection.js";

let sorted = {}; // the `result` on screen, and the `column` and `direction` that it is sorted by

function columnsOf(result) {
  const difference = ({ total, before }) => total - before;
  const signed = (n) => (n > 0 ? "+" : n < 0 ? "−" : "") + amount(result, Math.abs(n));
  const count = { name: "Count", value: ({ total }) => total, cell: ({ total }) => amount(result, total) };
  const compared = [
    { name: "Before", value: ({ before }) => before, cell: ({ before }) => amount(result, before), side: "before" },
    { name: "Change", value: difference, cell: (group) => signed(difference(group)) },
  ];
  const share = { name: "Share", cell: ({ total }) => percent(total / result.total) };
  return [count, ...(result.baseline ? compared : [share])];
}

export function drawTable(result, redrawn) {
  if (result !== sorted.result) sorted = { result };
  const columns = columnsOf(result);
  const dated = result.parsed.date_fields.includes(dateField(result.state, result.parsed));
  const by = columns.find(({ name }) => name === sorted.column);
  const ordered = (groups) => (by ? groups.toSorted((a, b) => sorted.direction * (by.value(a) - by.value(b))) : groups);

  const head = ({ name, value }) => {
    const sort = () => {
      sorted = { result, column: name, direction: name === sorted.column ? -sorted.direction : -1 };
      drawTable(result, redrawn);
      redrawn();
      byId("table").querySelector("[aria-sort] button").focus();
    };
    const order = name === sorted.column && (sorted.direction < 0 ? "descending" : "ascending");
    return el(
      "th",
      { class: `figure ${name.toLowerCase()}`, "aria-sort": order },
      value ? el("button", { onclick: sort }, name) : name,
    );
  };
  const row = (group) =>
    el(
      "tr",
      { "data-row": true, ...standsFor(group) },
      el("td", {}, tickBox(group)),
      el("th", { scope: "row" }, el("button", standsFor(group), nameOf(group, true), flags(group))),
      columns.map(({ name, cell, side }) =>
        el(
          "td",
          { class: `figure ${name.toLowerCase()}`, ...(side && { ...standsFor(group), "data-side": side }) },
          cell(group),
        ),
      ),
      dated && el("td", { class: "over-time" }, trendSlot(group)),
    );
  const section = ({ heading, groups }) =>
    el(
      "tbody",
      {},
      heading && el("tr", {}, el("th", { class: "section", colspan: 9, scope: "rowgroup", dir: "auto" }, heading)),
      ordered(groups).map(row),
    );
  const noun = result.noun.replace(/^./, (letter) => letter.toUpperCase());
  const heads = [
    el("td"),
    el("th", {}, noun),
    columns.map(head),
    dated && el("th", { class: "over-time" }, "Over time"),
  ];
  const sections = [...byContext(result.clusters), { groups: result.rest }];
  refill(byId("table"), el("table", {}, el("thead", {}, el("tr", {}, heads)), sections.map(section)));
  drawTrends(result, byId("table"));
}
