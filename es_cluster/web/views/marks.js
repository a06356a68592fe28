// Finds terms in a hit's text, and cuts the passage that shows most of them.

import { el } from "../dom.js";

const PASSAGE = 210;
const SEARCHED = 20_000;
// A digit, or a letter of a script that puts spaces between its words: from Latin to Sinhala, and Georgian. With
// \p{L} in its place, a pattern would take longer to compile than the page takes to draw.
const LETTER = String.raw`[0-9a-zÀ-ÖØ-öø-\u060b\u0620-\u0963\u0966-\u0dff\u10a0-\u10ff\u1e00-\u1fff]`;
const EDGE = `(?:(?<!${LETTER})|(?!${LETTER}))`;

const escape = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

/** The proxy reads "battery" and "batteries" as one term, and names one of them: allow for the usual endings. */
function wordPattern(word) {
  const beforeY = word.match(/^([a-z]{2,}[^aeiou])(?:y|ie[sd])$/i)?.[1];
  if (beforeY) return `${escape(beforeY)}(?:y|ies?|ied|ying)`;
  const stem = word.match(/^([a-zà-ž]{4,}?)(?:ing|e[sd]?|(?<!s)s)?$/i)?.[1];
  return stem ? `${stem}(?:ing|e[sd]?|s)?` : `${escape(word)}s?`;
}

function alternatives(terms) {
  const longestFirst = terms.filter((term) => /[\p{L}\p{N}]/u.test(term)).sort((a, b) => b.length - a.length);
  return longestFirst.map((term) => term.trim().split(/\s+/).map(wordPattern).join("[\\s\\-]+")).join("|") || "(?!)";
}

/** A pattern whose first group matches a cluster's `terms`, and whose second matches the search's `words`. */
export const finder = (terms, words) =>
  new RegExp(`${EDGE}(?:(${alternatives(terms)})|(${alternatives(words)}))${EDGE}`, "gi");

export function marked(text, pattern) {
  return text.split(pattern).map((part, n) => part && [part, el("mark", {}, part), el("b", {}, part)][n % 3]);
}

export function passage(text, pattern) {
  const flat = text.slice(0, SEARCHED).replace(/\s+/g, " ").trim();
  if (flat.length <= PASSAGE * 1.25) return flat;
  const found = [...flat.matchAll(pattern)].slice(0, 200);
  const variety = (start) =>
    new Set(found.filter(({ index }) => index >= start && index < start + PASSAGE - 20).map(([s]) => s.toLowerCase()))
      .size;
  // The opening says what a text is about, so another passage must show clearly more.
  let [start, best] = [0, variety(0) && variety(0) + 1];
  for (const { index } of found) {
    const from = flat.lastIndexOf(" ", index - 30) + 1;
    const near = index - from < 60 ? from : index;
    if (variety(near) > best) [start, best] = [near, variety(near)];
  }
  const cut = flat.slice(start, start + PASSAGE);
  return (start ? "… " : "") + (start + PASSAGE < flat.length ? `${cut.replace(/ \S{0,20}$/, "")}\u00a0…` : cut);
}
