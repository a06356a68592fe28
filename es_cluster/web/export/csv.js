// One row for each hit read, as CSV in which no cell can run as a formula.

const HEAD = ["cluster", "label", "_index", "_id", "date", "title", "text"];

export function cell(value) {
  const text = String(value ?? "");
  const inert = /^([\t\r\n]|\s*[=+\-@＝＋－＠])/.test(text) ? `'${text}` : text;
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
