// A cluster's colour follows its label, so that it survives a refresh or a regrouping.

// OKLCH hues. Neighbours in this list are far apart on the wheel, so a clash moves to a clearly different colour.
const HUES = [262, 55, 178, 350, 135, 300, 88, 222, 22, 156, 325, 200];

/** A number below 36 to the fourth power. */
export const hash = (text) => [...text].reduce((sum, c) => (sum * 257 + c.codePointAt(0)) % 1_679_609, 0);

const apart = (a, b) => Math.min(Math.abs(a - b), 360 - Math.abs(a - b));

/** Give each cluster its label's hue, or the next that the clusters just before it leave distinct. */
export function assignHues(clusters) {
  clusters.forEach((cluster, n) => {
    const taken = clusters.slice(n - (n % HUES.length), n).map(({ hue }) => hue);
    const first = hash(cluster.label.toLowerCase());
    const choices = HUES.map((_, step) => HUES[(first + step) % HUES.length]);
    const clear = (gap) => choices.find((hue) => taken.every((other) => apart(hue, other) >= gap));
    cluster.hue = clear(40) ?? clear(1);
  });
}
