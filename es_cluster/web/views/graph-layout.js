// Places the term graph's words. No randomness, so a result always looks the same.

import { treemap } from "./treemap.js";

const ROUNDS = 160;
const GOLDEN_ANGLE = 2.39996;

/** Set `x` and `y` on nodes that have a `width`, `height` and `group`. Edges join nodes by `source` and `target`. */
export function placeNodes(nodes, edges, width, height) {
  settleHomes(nodes, width, height);
  const spacing = 0.55 * Math.sqrt((width * height) / nodes.length);
  for (let round = 0; round < ROUNDS; round++) {
    const heat = Math.max(0, 1 - round / (0.75 * ROUNDS)); // the last rounds only part words that overlap
    for (const node of nodes) pull(node, node.home, 0.07 * heat);
    for (const { source, target } of edges) {
      const strength = (source.group === target.group ? 0.012 : 0.002) * heat;
      pull(source, target, strength);
      pull(target, source, strength);
    }
    nodes.forEach((a, n) => nodes.slice(n + 1).forEach((b) => repel(a, b, spacing, heat)));
    for (const node of nodes) {
      node.x = Math.min(width - node.width / 2, Math.max(node.width / 2, node.x));
      node.y = Math.min(height - node.height / 2, Math.max(node.height / 2, node.y));
    }
  }
}

/** Each group gets a region of the picture, and the search's own words the middle. */
function settleHomes(nodes, width, height) {
  const groups = [
    ...Map.groupBy(
      nodes.filter(({ group }) => group),
      ({ group }) => group,
    ),
  ];
  groups.sort(([, a], [, b]) => b.length - a.length);
  const boxes = treemap(
    groups.map(([, members]) => members.length),
    width,
    height,
  );
  const homes = new Map(
    boxes.map((box, n) => [groups[n][0], { x: box.left + box.width / 2, y: box.top + box.height / 2 }]),
  );
  nodes.forEach((node, n) => {
    node.home = homes.get(node.group) ?? { x: width / 2, y: height / 2 };
    node.x = node.home.x + Math.cos(n * GOLDEN_ANGLE) * (4 + n / 2);
    node.y = node.home.y + Math.sin(n * GOLDEN_ANGLE) * (4 + n / 2);
  });
}

function pull(node, towards, strength) {
  node.x += (towards.x - node.x) * strength;
  node.y += (towards.y - node.y) * strength;
}

function repel(a, b, spacing, heat) {
  const [dx, dy] = [b.x - a.x, b.y - a.y];
  const distance = Math.hypot(dx, dy) || 1;
  const reach = spacing * (a.group === b.group ? 1.5 : 2);
  const push = (Math.max(0, reach - distance) / distance) * 0.1 * heat;
  let [x, y] = [dx * push, dy * push];
  const overlapX = (a.width + b.width) / 2 - Math.abs(dx);
  const overlapY = (a.height + b.height) / 2 - Math.abs(dy);
  if (overlapX > 0 && overlapY > 0) {
    if (overlapX < overlapY) x += (overlapX / 2) * (dx < 0 ? -1 : 1);
    else y += (overlapY / 2) * (dy < 0 ? -1 : 1);
  }
  a.x -= x;
  a.y -= y;
  b.x += x;
  b.y += y;
}
