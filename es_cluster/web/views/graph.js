// The term graph: the most central terms of each cluster, and their strongest ties.

import { byId, el, fill, pixels, setStyle, svg } from "../dom.js";
import { count } from "../format.js";
import { placeNodes } from "./graph-layout.js";
import { finder } from "./marks.js";
import { standsFor, tint } from "./selection.js";

const AREA_PER_TERM = 7_000;
const MOST_TERMS = 120;
const TERMS_PER_CLUSTER = { fewest: 3, most: 13 };
const TIES_PER_TERM = 2;
const CAPTION_HEIGHT = 22;
let leftOut = new Set();

/** Whether a group has terms in the graph, but there was no room to draw them. */
export const graphLacks = (group) => leftOut.has(group);

export function drawGraph(result, width, fullHeight, open) {
  const most = Math.min(MOST_TERMS, Math.floor((width * fullHeight) / AREA_PER_TERM));
  const drawable = result.main.filter(({ terms }) => terms.length);
  const groups = drawable.slice(0, Math.max(1, Math.floor(most / TERMS_PER_CLUSTER.fewest)));
  if (drawable.includes(open) && !groups.includes(open)) groups.splice(-1, 1, open);
  leftOut = new Set(drawable.filter((group) => !groups.includes(group)));
  const partial = groups.length < result.main.length;
  const height = fullHeight - (partial ? CAPTION_HEIGHT : 0);
  const nodes = chooseNodes(result, groups, most);
  if (!nodes.length) return fill(byId("graph"), el("p", { class: "message" }, "These hits have no term graph."));

  for (const node of nodes) {
    const style = pixels({ "font-size": 11.5 + 4.5 / (1 + (node.turn ?? 0)) });
    const attributes = node.group
      ? { ...standsFor(node.group, style), "data-term": node.term, "data-tip": node.group.name }
      : { style };
    node.word = el("span", { class: node.group ? "term" : "term own", dir: "auto", ...attributes }, node.term);
  }
  const ties = svg("svg", { width, height, "aria-hidden": "true" });
  fill(
    byId("graph"),
    ties,
    nodes.map(({ word }) => word),
    partial &&
      el(
        "p",
        { class: "hint" },
        `${groups.length} of ${count(result.main.length, result.noun)}. Open another in the list to see its terms.`,
      ),
  );
  for (const node of nodes)
    Object.assign(node, { width: node.word.offsetWidth + 8, height: node.word.offsetHeight + 8 });

  const edges = chooseEdges(result.graph, nodes);
  placeNodes(nodes, edges, width, height);
  for (const { word, x, y } of nodes) setStyle(word, pixels({ left: Math.round(x), top: Math.round(y) }));
  fill(ties, edges.map(line));
}

/** The search's own terms; then the best clusters take turns to add their next term. */
function chooseNodes({ graph, parsed }, groups, most) {
  const ranked = graph.nodes.map((node, position) => ({ ...node, position })).sort((a, b) => b.rank - a.rank);
  const byCluster = Map.groupBy(ranked, ({ cluster }) => cluster ?? null);
  const searched = finder([], parsed.words);
  const own = (byCluster.get(null) ?? []).filter(({ term }) => !term.replace(searched, "").trim());
  // The graph may hold few of a small cluster's terms. Its others are then drawn without ties.
  const nodesOf = ({ id, terms }) => {
    const tied = byCluster.get(id) ?? [];
    return [...tied, ...terms.slice(0, Math.max(0, TERMS_PER_CLUSTER.fewest - tied.length)).map((term) => ({ term }))];
  };
  const turns = groups
    .flatMap((group) => distinct(nodesOf(group)).map((node, turn) => ({ ...node, group, turn })))
    .sort((a, b) => a.turn - b.turn);
  return [...own.slice(0, 3), ...turns].slice(0, most);
}

/** Of terms that share a word, such as "Saudi" and "Saudi Arabia", one is shown: the phrase, if it is a name. */
function distinct(nodes) {
  const wordsOf = ({ term }) => term.toLowerCase().split(" ");
  const leading = nodes.slice(0, 3 * TERMS_PER_CLUSTER.most);
  const names = leading.filter(({ term }) => /^\p{Lu}\S* \p{Lu}/u.test(term));
  const said = new Set();
  return leading
    .map((node) =>
      node.term.includes(" ") ? node : (names.find(({ term }) => term.split(" ").includes(node.term)) ?? node),
    )
    .filter((node) => !wordsOf(node).some((word) => said.has(word)) && wordsOf(node).map((word) => said.add(word)))
    .slice(0, TERMS_PER_CLUSTER.most);
}

/** Inside a cluster, each term's strongest ties; between clusters, each cluster's. */
function chooseEdges(graph, nodes) {
  const at = new Map(nodes.map((node) => [node.position, node]));
  const seen = new Map();
  const tally = (end) => seen.set(end, (seen.get(end) ?? 0) + 1).get(end);
  return graph.edges
    .filter(({ source, target }) => at.has(source) && at.has(target))
    .sort((a, b) => b.weight - a.weight)
    .map(({ source, target }) => [at.get(source), at.get(target)])
    .map(([source, target]) => ({ source, target, inside: source.group && source.group === target.group }))
    .filter(({ source, target, inside }) => {
      const ends = inside ? [source, target] : [source.group, target.group];
      return Math.min(...ends.map(tally)) <= TIES_PER_TERM;
    });
}

function line({ source, target, inside }) {
  const ends = { x1: source.x, y1: source.y, x2: target.x, y2: target.y };
  return svg("line", { ...ends, ...(inside ? standsFor(source.group) : { class: "between", style: tint() }) });
}
