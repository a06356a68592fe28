// A squarified treemap (Bruls, Huizing and van Wijk, 2000).

const WIDE = 1.5; // tiles hold lines of text, so the ideal one is this much wider than tall

/** Cut a rectangle into one box for each weight, in proportion. Give the weights largest first. */
export function treemap(weights, width, height) {
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  const areas = weights.map((weight) => (weight / total) * width * height);
  const boxes = [];
  let free = { left: 0, top: 0, width, height };
  while (boxes.length < areas.length) {
    let strip = stripOf(areas.slice(boxes.length, boxes.length + 1), free);
    for (let end = boxes.length + 2; end <= areas.length; end++) {
      const longer = stripOf(areas.slice(boxes.length, end), free);
      if (worstShape(longer.boxes) > worstShape(strip.boxes)) break;
      strip = longer;
    }
    boxes.push(...strip.boxes);
    free = strip.free;
  }
  return boxes;
}

const worstShape = (boxes) => Math.max(...boxes.map(({ width, height }) => Math.abs(Math.log(width / height / WIDE))));

/** Lay areas along the shorter side of the free rectangle. */
function stripOf(areas, free) {
  const column = free.width / WIDE > free.height;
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
