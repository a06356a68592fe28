// CSV files in which no cell can run as a formula.

import { iso } from "../format.js";

// Every cell is quoted, so only its start can make a spreadsheet run it.
const FORMULA = /^(?=[\t\r\n]|\s*[=+\-@＝＋－＠])/;

function cell(value) {
  if (typeof value === "number") return value;
  return `"${String(value ?? "")
    .replace(FORMULA, "'")
    .replaceAll('"', '""')}"`;
}

// The byte order mark is how Excel learns that the file is UTF-8.
const toCsv = (rows) => `\uFEFF${rows.map((row) => `${row.map(cell).join(",")}\r\n`).join("")}`;

/** One row for each hit, with the cluster that it is in. */
export function hitsCsv(result, hits) {
  const row = (hit) => {
    const group = result.groupOfHit.get(hit.key);
    const label = group?.id === undefined ? "" : group.label;
    return [group?.id, label, hit.index, hit.id, hit.time === null ? "" : iso(hit.time), hit.title, hit.text];
  };
  return toCsv([["cluster", "label", "_index", "_id", "date", "title", "text"], ...hits.map(row)]);
}

/** One row for each cluster, and one for the rest. A column that would be empty is left out. */
export function countsCsv({ groups, estimated }) {
  const columns = Object.entries({
    label: (group) => group.label,
    [estimated ? "estimated_count" : "count"]: (group) => group.total,
    [estimated ? "estimated_count_before" : "count_before"]: (group) => group.before,
    change: (group) => group.change,
    context: (group) => group.context,
    template: (group) => group.template,
  }).filter(([, value]) => groups.some((group) => value(group) != null));
  return toCsv([columns.map(([name]) => name), ...groups.map((group) => columns.map(([, value]) => value(group)))]);
}
