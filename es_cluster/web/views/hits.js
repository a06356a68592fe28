// The hits pane: the open group's hits with its terms marked, or else the search's own ranked list.

import { nextPage } from "../data/explore.js";
import { PAGE } from "../data/request.js";
import { byId, el, fill, setStyle } from "../dom.js";
import { count, day, days, minute, number } from "../format.js";
import { regroup } from "./gather.js";
import { finder, marked, passage } from "./marks.js";
import { openGroup, standsFor, tint } from "./selection.js";

const LONGEST_TEXT = 100_000;
const MARKED_TERMS = 10;
const pane = byId("hits");

byId("close").addEventListener("click", () => openGroup(""));

export function drawHits(result, group, wanted) {
  byId("hits-title").textContent = group?.name ?? (result.body.sort ? "Newest hits" : "Top hits");
  byId("close").hidden = !group;
  setStyle(byId("hits-pane"), tint(group));
  fill(pane, group ? groupHits(result, group, wanted) : rankedHits(result)).scrollTop = 0;
  pane.querySelector(".wanted")?.scrollIntoView({ block: "nearest" });
}

function finderFor(group, { words }) {
  const own = new Set(words.map((word) => word.toLowerCase()));
  const terms = group?.terms.slice(0, MARKED_TERMS) ?? [];
  return finder(
    terms.filter((term) => !own.has(term.toLowerCase())),
    words,
  );
}

function rankedHits(result) {
  const draw = (hit) => {
    const group = result.groupOfHit.get(hit.key);
    return article(hit, finderFor(undefined, result), group?.hue !== undefined && badge(group));
  };
  return paged(result.ranked, result.total, draw, (from) => nextPage(result, from));
}

function groupHits(result, group, wanted) {
  const pattern = finderFor(group, result);
  const staged = group.stages.length > 1;
  const hits = staged ? group.stages.flatMap((stage) => stage.hits) : group.hits;
  const draw = (hit) => {
    const stage = staged && group.stages.find((one) => one.hits[0] === hit);
    const node = article(hit, pattern);
    node.classList.toggle("wanted", hit.key === wanted);
    return [stage && el("h3", { class: "stage", dir: "auto" }, stage.name), node];
  };
  const first = hits.slice(0, Math.max(PAGE, hits.findIndex((hit) => hit.key === wanted) + 1));
  return [about(result, group), paged(first, hits.length, draw, (from) => hits.slice(from, from + PAGE))];
}

function about(result, group) {
  const facts = [
    count(group.hits.length, "hit"),
    group.estimate && `about ${number(group.estimate)} among all matches`,
    group.start !== null && days(group.start, group.end),
  ];
  const words = group.entities.length ? group.entities : group.terms;
  const siblings = result.clusters.filter(({ id }) => group.siblings.includes(id));
  const divisible = group.filter && (group.estimate ?? group.hits.length) > 3;
  return el(
    "div",
    { class: "about" },
    el(
      "p",
      { class: "facts" },
      facts.filter(Boolean).join(" · "),
      divisible && el("button", { class: "plain", onclick: () => regroup([group]) }, "Split further"),
    ),
    words.length &&
      el(
        "p",
        { class: "terms" },
        words.slice(0, MARKED_TERMS).map((word) => el("span", {}, word)),
      ),
    siblings.length && el("p", { class: "siblings" }, "Events like it", siblings.slice(0, 4).map(badge)),
  );
}

const badge = (group) => el("button", { class: "badge", ...standsFor(group) }, group.name);

function article(hit, pattern, tag) {
  const short = passage(hit.text, pattern);
  const text = el("p", { class: "text", dir: "auto" }, marked(short, pattern));
  const toggle = ({ target }) => {
    const whole = text.classList.toggle("whole");
    fill(text, marked(whole ? hit.text.slice(0, LONGEST_TEXT) : short, pattern));
    target.textContent = whole ? "Less" : "More";
    target.setAttribute("aria-expanded", whole);
  };
  const cut = short.startsWith("…") || short.endsWith("…");
  return el(
    "article",
    { tabindex: -1 },
    hit.title && el("h3", { dir: "auto" }, marked(hit.title.slice(0, 500), pattern)),
    text,
    el(
      "p",
      { class: "meta" },
      tag,
      hit.time !== null && el("time", { title: `${minute(hit.time)} UTC` }, day(hit.time)),
      cut && el("button", { class: "plain", "aria-expanded": "false", onclick: toggle }, "More"),
    ),
  );
}

/** The first hits, and a button that fetches further ones until there are `total`. */
function paged(first, total, draw, fetchFrom) {
  let listed = first.length;
  const more = el("button", { class: "more", hidden: listed >= total }, "Show more");
  more.addEventListener("click", async () => {
    more.disabled = true;
    try {
      const hits = await fetchFrom(listed);
      const page = el("div", {}, hits.map(draw));
      listed += hits.length;
      more.before(page);
      page.querySelector("article")?.focus({ preventScroll: true });
      more.hidden = listed >= total || !hits.length;
    } catch (error) {
      more.textContent = error.message;
    }
    more.disabled = false;
  });
  return [first.map(draw), more];
}
