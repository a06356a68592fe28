// The term graph: the most central terms of each cluster, and their strongest ties.

import { byId, el, fill, pixels, setStyle, svg } from "../dom.js";
import { placeNodes } from "./graph-layout.js";
import { standsFor, tint } from "./selection.js";

const AREA_PER_TERM = 6_000;
const FEWEST_PER_CLUSTER = 4;
const TIES_PER_TERM = 3;

export function drawGraph({ graph, main }, width, height) {
  const nodes = chooseNodes(graph, main, Math.min(110, Math.floor((width * height) / AREA_PER_TERM)));
  if (!nodes.length) return fill(byId("graph"), el("p", { class: "message" }, "These hits have no term graph."));

  const highest = Math.max(...nodes.filter(({ group }) => group).map(({ rank }) => rank));
  for (const node of nodes) {
    const style = pixels({ "font-size": node.group ? 11 + 6 * Math.sqrt(node.rank / highest || 0) : 17 });
    const attributes = node.group ? { ...standsFor(node.group, style), "data-tip": node.group.name } : { style };
    node.word = el("span", { class: node.group ? "term" : "term own", dir: "auto", ...attributes }, node.term);
  }
  const ties = svg("svg", { width, height, "aria-hidden": "true" });
  fill(
    byId("graph"),
    ties,
    nodes.map(({ word }) => word),
  );
  for (const node of nodes)
    Object.assign(node, { width: node.word.offsetWidth + 6, height: node.word.offsetHeight + 6 });

  const edges = chooseEdges(graph, nodes);
  placeNodes(nodes, edges, width, height);
  for (const { word, x, y } of nodes) setStyle(word, pixels({ left: Math.round(x), top: Math.round(y) }));
  fill(ties, edges.map(line));
}

/** The search's own terms, then the best clusters take turns to add their next term. */
function chooseNodes(graph, clusters, most) {
  const ranked = graph.nodes.map((node, position) => ({ ...node, position })).sort((a, b) => b.rank - a.rank);
  const byCluster = Map.groupBy(ranked, ({ cluster }) => cluster ?? null);
  const turns = clusters
    .slice(0, Math.floor(most / FEWEST_PER_CLUSTER))
    .flatMap((group) => (byCluster.get(group.id) ?? []).map((node, turn) => ({ ...node, group, turn })))
    .sort((a, b) => a.turn - b.turn);
  return [...(byCluster.get(null) ?? []).slice(0, 4), ...turns].slice(0, most);
}

/** An edge is drawn if it is among the strongest few at either of its ends. */
function chooseEdges(graph, nodes) {
  const at = new Map(nodes.map((node) => [node.position, node]));
  const seen = new Map();
  const tally = (node) => seen.set(node, (seen.get(node) ?? 0) + 1).get(node);
  return graph.edges
    .filter(({ source, target }) => at.has(source) && at.has(target))
    .sort((a, b) => b.weight - a.weight)
    .map(({ source, target }) => ({ source: at.get(source), target: at.get(target) }))
    .filter(({ source, target }) => Math.min(tally(source), tally(target)) <= TIES_PER_TERM);
}

function line({ source, target }) {
  const inside = source.group && source.group === target.group;
  const ends = { x1: source.x, y1: source.y, x2: target.x, y2: target.y };
  return svg("line", { ...ends, ...(inside ? standsFor(source.group) : { class: "between", style: tint() }) });
}
