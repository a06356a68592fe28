// Places the term graph's words. No randomness, so a result always looks the same.

import { treemap } from "./treemap.js";

const ROUNDS = 120;
const GOLDEN_ANGLE = 2.39996;

/** Set `x` and `y` on nodes that have a `width`, `height` and `group`. Edges join nodes by `source` and `target`. */
export function placeNodes(nodes, edges, width, height) {
  settleHomes(nodes, width, height);
  for (let round = 0; round < ROUNDS; round++) {
    const heat = Math.max(0, 1 - round / (0.6 * ROUNDS)); // the last rounds only part words that overlap
    for (const node of nodes) pull(node, node.home, 0.15 * heat);
    for (const { source, target } of edges.filter((edge) => edge.inside)) {
      pull(source, target, 0.006 * heat);
      pull(target, source, 0.006 * heat);
    }
    nodes.forEach((a, n) => nodes.slice(n + 1).forEach((b) => part(a, b)));
    for (const node of nodes) {
      node.x = Math.min(width - node.width / 2, Math.max(node.width / 2, node.x));
      node.y = Math.min(height - node.height / 2, Math.max(node.height / 2, node.y));
    }
  }
}

/** Each group spirals out from its first term over a region of its own. The search's words take the middle. */
function settleHomes(nodes, width, height) {
  const byGroup = Map.groupBy(nodes, ({ group }) => group);
  const groups = [...byGroup.keys()].filter(Boolean).sort((a, b) => b.hits.length - a.hits.length);
  const boxes = treemap(
    groups.map((group) => byGroup.get(group).length),
    width,
    height,
  );
  for (const [group, members] of byGroup) {
    const box = boxes[groups.indexOf(group)] ?? { left: width / 2, top: height / 2, width: 0, height: 0 };
    members.forEach((node, n) => {
      const reach = 0.38 * Math.sqrt(n / members.length);
      node.x = box.left + box.width * (0.5 + reach * Math.sin(n * GOLDEN_ANGLE));
      node.y = box.top + box.height * (0.5 - reach * Math.cos(n * GOLDEN_ANGLE));
      node.home = { x: node.x, y: node.y };
    });
  }
}

function pull(node, towards, strength) {
  node.x += (towards.x - node.x) * strength;
  node.y += (towards.y - node.y) * strength;
}

/** Move two words that overlap apart, the shorter way. */
function part(a, b) {
  const overlap = {
    x: (a.width + b.width) / 2 - Math.abs(b.x - a.x),
    y: (a.height + b.height) / 2 - Math.abs(b.y - a.y),
  };
  const axis = overlap.x < overlap.y ? "x" : "y";
  const step = (Math.max(0, overlap[axis]) / 2) * (b[axis] < a[axis] ? -1 : 1);
  a[axis] -= step;
  b[axis] += step;
}
