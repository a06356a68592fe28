// Reads a clustered search's reply into what the views draw.

import { parseTime } from "../format.js";
import { assignHues } from "./colours.js";

const keyOf = (hit) => `${hit._index}/${hit._id}`;

/** Every value at a dotted path, through lists, and through keys that themselves hold dots. */
function valuesAt(source, path) {
  if (Array.isArray(source)) return source.flatMap((item) => valuesAt(item, path));
  if (source === null || typeof source !== "object") return path || source == null ? [] : [source];
  return Object.entries(source).flatMap(([key, value]) =>
    `${path}.`.startsWith(`${key}.`) ? valuesAt(value, path.slice(key.length + 1)) : [],
  );
}

export const readHit = (hit, schema) => ({
  key: keyOf(hit),
  index: hit._index,
  id: hit._id,
  title: schema.title ? valuesAt(hit._source, schema.title).join(" ") : "",
  text: schema.texts.flatMap((field) => valuesAt(hit._source, field)).join("\n"),
  time: schema.date ? parseTime(valuesAt(hit._source, schema.date)[0]) : null,
});

/** One line that stands for a hit. */
export const headline = (hit) => hit.title || hit.text.slice(0, 160) || hit.id;

/** `groups` are the `clusters`, then the unclustered hits if there are any. A group's `key` is its unique label. */
export function readResult(reply, schema) {
  const { clusters: given = [], unclustered = [], warnings = [], error, ...about } = reply.ext.clustering;
  const keys = new Set();
  const groupOf = (cluster) => {
    let key = cluster.label;
    for (let n = 2; keys.has(key); n++) key = `${cluster.label} (${n})`;
    keys.add(key);
    const hits = new Map(cluster.hits.map((hit) => [keyOf(hit), readHit(hit, schema)]));
    return {
      key,
      id: cluster.id,
      label: cluster.label,
      name: capitalised(cluster.label),
      hits: [...hits.values()],
      estimate: about.total > about.window ? cluster.estimated_total : undefined,
      terms: (cluster.terms ?? []).map(({ term }) => term),
      filter: cluster.filter,
      broadFilter: cluster.broad_filter,
      ...periodOf(cluster),
      entities: cluster.entities ?? [],
      siblings: cluster.siblings ?? [],
      stages: (cluster.stages ?? []).map((stage) => ({
        name: capitalised(stage.label),
        ...periodOf(stage),
        hits: stage.hits.map((hit) => hits.get(keyOf(hit))),
      })),
    };
  };
  const clusters = given.map(groupOf);
  const events = about.method === "events";
  const singles = clusters.filter((cluster) => events && cluster.hits.length === 1);
  const main = clusters.filter((cluster) => !singles.includes(cluster));
  assignHues(main);
  const rest = unclustered.length ? [groupOf({ label: "Unclustered", hits: unclustered })] : [];
  const groups = [...clusters, ...rest];
  return {
    events,
    clusters,
    main,
    singles,
    rest,
    groups,
    groupOfHit: new Map(groups.flatMap((group) => group.hits.map((hit) => [hit.key, group]))),
    ranked: reply.hits.hits.map((hit) => readHit(hit, schema)),
    total: reply.hits.total.value,
    window: about.window ?? 0,
    sample: about.sample,
    took: about.took,
    graph: about.graph ?? { nodes: [], edges: [] },
    notices: [
      ...(error ? [`These hits could not be clustered: ${error.reason}`] : []),
      ...warnings.map((w) => w.reason),
    ],
  };
}

/** A label as a heading. A first word with a casing of its own, such as iPhone, keeps it. */
const capitalised = (label) => label.replace(/^\p{Ll}(?=\p{Ll}*(?:[\s,'’-]|$))/u, (letter) => letter.toUpperCase());

const periodOf = ({ start, end }) => ({ start: parseTime(start), end: parseTime(end) });
