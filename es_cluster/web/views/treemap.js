// A squarified treemap (Bruls, Huizing and van Wijk, 2000).

const WIDE = 1.6; // tiles hold lines of text, so the ideal one is this much wider than tall
const AIMS = [WIDE, 1.3, 2, 1.1, 2.4, 2.9];

/** Cut a rectangle into one box for each weight, in proportion. Give the weights largest first. */
export function treemap(weights, width, height) {
  // The method is greedy, and often leaves a sliver for last. Aiming at another shape may avoid it.
  return AIMS.map((aim) => squarify(weights, width, height, aim)).reduce((best, boxes) =>
    worstShape(boxes, WIDE) < worstShape(best, WIDE) ? boxes : best,
  );
}

function squarify(weights, width, height, aim) {
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  const areas = weights.map((weight) => (weight / total) * width * height);
  const boxes = [];
  let free = { left: 0, top: 0, width, height };
  while (boxes.length < areas.length) {
    let strip = stripOf(areas.slice(boxes.length, boxes.length + 1), free, aim);
    for (let end = boxes.length + 2; end <= areas.length; end++) {
      const longer = stripOf(areas.slice(boxes.length, end), free, aim);
      if (worstShape(longer.boxes, aim) > worstShape(strip.boxes, aim)) break;
      strip = longer;
    }
    boxes.push(...strip.boxes);
    free = strip.free;
  }
  return boxes;
}

const worstShape = (boxes, aim) =>
  Math.max(...boxes.map(({ width, height }) => Math.abs(Math.log(width / height / aim))));

/** Lay areas along the shorter side of the free rectangle. */
function stripOf(areas, free, aim) {
  const column = free.width / aim > free.height;
  const [along, length, across, depth] = column
    ? ["top", "height", "left", "width"]
    : ["left", "width", "top", "height"];
  const thickness = areas.reduce((sum, area) => sum + area, 0) / free[length];
  let position = free[along];
  const boxes = areas.map((area) => {
    const box = { [along]: position, [length]: area / thickness, [across]: free[across], [depth]: thickness };
    position += box[length];
    return box;
  });
  return { boxes, free: { ...free, [across]: free[across] + thickness, [depth]: free[depth] - thickness } };
}
