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
  curl: ({ state: { index }, body }) =>
    [
      `curl ${quoted(ROOT + indexPath(index, "_search"))}`,
      "-H 'Content-Type: application/json'",
      `-d ${quoted(literal(body, {}, "  "))}`,
    ].join(" \\\n  "),

  // Plain HTTP, since each official client suits only one of the two engines.
  Python: ({ state: { index }, body }) =>
    [
      "import urllib3",
      "",
      `url = ${JSON.stringify(ROOT + indexPath(index, "_search"))}`,
      `body = ${literal(body, { true: "True", false: "False", null: "None" }, "")}`,
      'reply = urllib3.request("POST", url, json=body, timeout=60).json()',
      'for cluster in reply["ext"]["clustering"]["clusters"]:',
      '    print(cluster.get("estimated_total", cluster["size"]), cluster["label"])',
    ].join("\n"),
};
