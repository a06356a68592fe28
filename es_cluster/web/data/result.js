// Reads a clustered search's reply into what the views draw.

import { count, parseTime } from "../format.js";
import { assignHues, hash } from "./colours.js";
import { inPageWords, refusal } from "./errors.js";
import { idsClause } from "./request.js";

const REST = "(rest)";
const REMEMBERED = 12; // hits by which a link recognises a cluster
const LIKE_ENOUGH = 0.4; // the share of them that must still be together

const keyOf = (hit) => `${hit._index}/${hit._id}${hit._routing ? `/${hit._routing}` : ""}`;
const nameOf = (hit) => ({ key: keyOf(hit), index: hit._index, id: hit._id });

/** Every value at a dotted path, through lists, and through keys that themselves hold dots. */
function valuesAt(source, path) {
  if (Array.isArray(source)) return source.flatMap((item) => valuesAt(item, path));
  if (source === null || typeof source !== "object") return path || source == null ? [] : [source];
  return Object.entries(source).flatMap(([key, value]) =>
    `${path}.`.startsWith(`${key}.`) ? valuesAt(value, path.slice(key.length + 1)) : [],
  );
}

const stringsIn = (value) =>
  typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap((inner) => stringsIn(inner));

/** A hit of a search's page. It shows the fields that the proxy `read`, or if it has none of them, its own. */
export function readHit(hit, read) {
  const joined = (fields, between) => fields.flatMap((field) => valuesAt(hit._source, field)).join(between);
  const [title, text] = [joined(read.titles, " "), joined(read.texts, "\n")];
  const [millis] = Object.values(hit.fields ?? {}).flat();
  return {
    ...nameOf(hit),
    title,
    text: title || text ? text : stringsIn(hit._source).join("\n"),
    time: millis === undefined ? null : Math.floor(Number(millis)),
  };
}

/** A hit as a cluster lists it, with only the start of its text. */
const readExcerpt = (hit) => ({
  ...nameOf(hit),
  title: hit.title ?? "",
  text: hit.text ?? "",
  time: parseTime(hit.date),
});

/** One line that stands for a hit. */
export const headline = (hit) => hit.title || hit.text || hit.id;

/** Of fields written as `title^2`, those that weigh more than 1 are titles. */
function sortFields(written) {
  const pairs = written.map((field) => field.split("^"));
  const titles = pairs.filter(([, weight]) => weight > 1 && pairs.length > 1).map(([name]) => name);
  return { titles, texts: pairs.map(([name]) => name).filter((name) => !titles.includes(name)) };
}

/**
 * A group is a cluster, or the `rest`. Its `key` is its label, made unique. Its `hits` are those that were read, and
 * its `total` is how many matches its `filter` finds.
 */
export function readResult(reply, parsed) {
  const { clusters: given = [], unclustered = [], warnings = [], error, ...about } = reply.ext.clustering;
  const [events, logs] = [about.method === "events", about.method === "logs"];
  const keys = new Set([REST]);
  const clusters = given.map((cluster) => {
    let key = cluster.label;
    for (let n = 2; keys.has(key); n++) key = `${cluster.label} (${n})`;
    keys.add(key);
    return readGroup(cluster, key, events);
  });
  // Logs and comparisons come with what needs attention first. Other counts read best from the largest down.
  if (about.rest && !logs && !about.baseline) clusters.sort((a, b) => b.total - a.total);
  const isSingle = (cluster) => events && cluster.total === 1;
  const main = clusters.filter((cluster) => !isSingle(cluster));
  assignHues(main);
  const others = readGroup(
    { label: about.rest ? "Everything else" : "Unclustered", hits: unclustered, ...about.rest },
    REST,
  );
  const rest = others.total || others.before ? [others] : [];
  const groups = [...clusters, ...rest];
  const read = sortFields(about.fields ?? parsed.fields);
  const trouble = error && refusal(200, error);
  const { range, total } = about.baseline ?? {};
  return {
    events,
    logs,
    method: about.method,
    noun: events ? "event" : logs ? "template" : "topic",
    clusters,
    main,
    singles: clusters.filter(isSingle),
    rest,
    groups,
    groupOfHit: new Map(groups.toReversed().flatMap((group) => group.hits.map((hit) => [hit.key, group]))),
    read,
    readFields: about.fields,
    ranked: reply.hits.hits.map((hit) => readHit(hit, read)),
    total: reply.hits.total.value,
    window: about.window ?? 0,
    sample: about.sample,
    counted: about.exact_counts !== undefined,
    estimated: about.exact_counts === false,
    baseline: range && { span: [parseTime(range.gte), parseTime(range.lt)], total },
    took: about.took,
    graph: about.graph ?? { nodes: [], edges: [] },
    error: trouble,
    notices: [...parsed.warnings, ...warnings].map(({ reason }) => inPageWords(reason)),
  };
}

function readGroup(cluster, key, events) {
  const hits = cluster.hits.map(readExcerpt);
  const byKey = new Map(hits.map((hit) => [hit.key, hit]));
  const stages = (cluster.stages ?? []).map((stage) => ({
    name: capitalised(stage.label),
    ...periodOf(stage),
    hits: stage.hits.map((hit) => byKey.get(keyOf(hit))).sort(byTime("time")),
  }));
  const counted = cluster.estimated_total !== undefined;
  return {
    key,
    like: hits.slice(0, REMEMBERED).map(markOf).join(""),
    id: cluster.id,
    label: cluster.label,
    name: cluster.template ? cluster.label : capitalised(cluster.label),
    template: cluster.template,
    rare: cluster.rare,
    alarm: cluster.error && (cluster.level === "fatal" ? "fatal" : "error"),
    context: cluster.context,
    hits: events ? hits.toSorted(byTime("time")) : hits,
    total: counted ? cluster.estimated_total : hits.length,
    filter: (counted ? cluster.broad_filter : cluster.filter) ?? idsClause(hits),
    beyond: counted || events ? undefined : cluster.broad_filter, // finds its like among the matches not read
    before: cluster.baseline_total,
    change: cluster.change,
    terms: (cluster.terms ?? []).map(({ term }) => term),
    ...periodOf(cluster),
    entities: cluster.entities ?? [],
    siblings: cluster.siblings ?? [],
    stages: stages.sort(byTime("start")),
  };
}

const byTime = (name) => (a, b) => (a[name] ?? Infinity) - (b[name] ?? Infinity) || 0;

/** Four characters that stand for a hit in a link. */
const markOf = (hit) => hash(hit.id).toString(36).padStart(4, "0");

/** The group that a link means: the one that holds most of the hits that the link remembers, or has its label. */
export function findGroup(result, key, like = "") {
  const named = result.groups.find((group) => group.key === key) ?? lumped(result, key);
  if (key === REST || !like || like === named?.like) return named;
  const marks = new Set(like.match(/.{4}/g));
  const shared = new Map(result.clusters.map((one) => [one, one.hits.filter((hit) => marks.has(markOf(hit))).length]));
  if (shared.get(named)) return named;
  const [best] = result.clusters.toSorted((a, b) => shared.get(b) - shared.get(a));
  return shared.get(best) >= LIKE_ENOUGH * marks.size ? best : named;
}

const isRising = ({ change }) => change === "new" || change === "growing";

/** The clusters in the order in which they get a tile of their own: new and growing ones, and then by size. */
export const byClaim = ({ main }) =>
  main.filter(({ total }) => total).sort((a, b) => isRising(b) - isRising(a) || b.total - a.total);

/** The clusters that share one tile of the map, as one group. `key` is "(singles)", or such as "(smallest 16)". */
export function lumped(result, key) {
  const smallest = Number(key.match(/^\(smallest ([1-9]\d*)\)$/)?.[1]);
  const parts = smallest ? byClaim(result).slice(-smallest) : result.singles;
  if (!(smallest || key === "(singles)") || !parts.length) return undefined;
  const name = count(parts.length, smallest ? `smaller ${result.noun}` : "single report");
  const hits = [...new Map(parts.flatMap((part) => part.hits.map((hit) => [hit.key, hit]))).values()];
  const functions = parts.map(({ filter }) => ({ filter, weight: 2 }));
  // Unlike `should` clauses, functions do not add up against the cluster's limit on clauses.
  const filter = { function_score: { functions, score_mode: "first", boost_mode: "replace", min_score: 2 } };
  // Filters may overlap a little, so only a search can tell the total.
  const total = parts.every((part) => part.total === part.hits.length) ? hits.length : undefined;
  return { ...readGroup({ label: name, hits: [] }, key), hits, total, filter, parts };
}

/** A label as a heading. A first word with a casing of its own, such as iPhone, keeps it. */
const capitalised = (label) => label.replace(/^\p{Ll}(?=\p{Ll}*(?:[\s,'’-]|$))/u, (letter) => letter.toUpperCase());

const periodOf = ({ start, end }) => ({ start: parseTime(start), end: parseTime(end) });
