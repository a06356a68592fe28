// The search on screen, as code that gives the same clusters.

import { ROOT, indexPath } from "../data/api.js";

const LINE = 88;

/** JSON, or with Python's constants a Python literal. What fits on a line stays on one. */
function literal(value, constants, indent) {
  if (value === null || typeof value !== "object") {
    return (typeof value !== "string" && constants[value]) || JSON.stringify(value);
  }
  const list = Array.isArray(value);
  const parts = Object.entries(value)
    .filter(([, item]) => item !== undefined)
    .map(([key, item]) => (list ? "" : `${JSON.stringify(key)}: `) + literal(item, constants, `${indent}  `));
  const [open, close] = list ? "[]" : "{}";
  const flat = open + parts.join(", ") + close;
  if ((indent + flat).length <= LINE || (list && value.every((item) => typeof item === "string"))) return flat;
  return `${open}\n${parts.map((part) => `${indent}  ${part}`).join(",\n")}\n${indent}${close}`;
}

const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

export const SNIPPETS = {
  curl: ({ index, body }) =>
    [
      `curl ${quoted(ROOT + indexPath(index, "_search"))}`,
      "-H 'Content-Type: application/json'",
      `-d ${quoted(literal(body, {}, "  "))}`,
    ].join(" \\\n  "),

  Python({ index, body: { query, sort, ext } }) {
    const write = (value) => literal(value, { true: "True", false: "False", null: "None" }, "    ");
    const given = Object.entries({ index, query, sort, clustering: ext.clustering }).filter(([, value]) => value);
    return [
      "import es_cluster",
      "",
      `reply = es_cluster.Client(${write(ROOT)}).search(`,
      ...given.map(([name, value]) => `    ${name}=${write(value)},`),
      ")",
      'for cluster in reply["ext"]["clustering"]["clusters"]:',
      '    print(cluster["size"], cluster["label"])',
    ].join("\n");
  },
};
