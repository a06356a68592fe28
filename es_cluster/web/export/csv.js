// One row for each hit read, as CSV in which no cell can run as a formula.

const HEAD = ["cluster", "label", "_index", "_id", "date", "title", "text"];

// A spreadsheet set to another separator starts a new cell after a semicolon, even inside our quotes.
const FORMULA = /^(?=[\t\r\n])|(?<=^|;)(?=[\s"]*[=+\-@＝＋－＠])/g;

function cell(value) {
  const inert = String(value ?? "").replace(FORMULA, "'");
  return `"${inert.replaceAll('"', '""')}"`;
}

export function toCsv(groups) {
  const rows = groups.flatMap((group) =>
    group.hits.map((hit) => {
      const date = hit.time === null ? "" : new Date(hit.time).toISOString();
      return [group.id, group.label, hit.index, hit.id, date, hit.title, hit.text];
    }),
  );
  // The byte order mark is how Excel learns that the file is UTF-8.
  return `\uFEFF${[HEAD, ...rows].map((row) => `${row.map(cell).join(",")}\r\n`).join("")}`;
}
