// The hits pane: all matches of the open group with its terms marked, or else the search's own ranked list.

import { groupPager, narrowedPager, othersPager, rankedPager } from "../data/paging.js";
import { PAGE } from "../data/request.js";
import { byId, el, fill, refill, setStyle } from "../dom.js";
import { count, moment, number, period, second } from "../format.js";
import { track } from "../store.js";
import { regroup } from "./gather.js";
import { finder, marked, passage } from "./marks.js";
import { amount, flags, nameOf } from "./parts.js";
import { closeGroup, openGroup, standsFor, tint } from "./selection.js";

const LONGEST_TEXT = 100_000;
const MARKED_TERMS = 10;
const pane = byId("hits");

byId("close").addEventListener("click", closeGroup);

export function drawHits(result, group, state) {
  const focused = pane.querySelector(".about :focus")?.textContent;
  fill(byId("hits-title"), group ? nameOf(group, true) : result.body.sort ? "Newest hits" : "Top hits");
  byId("close").hidden = !group;
  setStyle(byId("hits-pane"), tint(group));
  refill(pane, group ? groupHits(result, group, state) : rankedHits(result));
  [...pane.querySelectorAll(".about button")].find(({ textContent }) => textContent === focused)?.focus();
}

function finderFor({ parsed, state }, terms = []) {
  const words = [...parsed.words, ...state.add];
  const own = new Set(words.map((word) => word.toLowerCase()));
  return finder(
    terms.filter((term) => !own.has(term.toLowerCase())),
    words,
  );
}

function badgeOf(result, hit) {
  const group = result.groupOfHit.get(hit.key);
  return group?.id !== undefined && badge(group);
}

function rankedHits(result) {
  const pattern = finderFor(result);
  const first = { hits: result.ranked, total: result.total };
  return paged(rankedPager(result), (hit) => article(result, hit, pattern, badgeOf(result, hit)), { first });
}

function groupHits(result, group, state) {
  const [term, side] = [state.term, result.baseline ? state.side : ""];
  const pattern = finderFor(result, term ? [term] : group.template ? [] : group.terms.slice(0, MARKED_TERMS));
  const stages = group.stages.length > 1 && !term ? group.stages : [];
  const draw = (hit) => {
    // The reports are in time order, and stages may overlap. So a heading marks where a stage begins, and each report
    // says which stage it is of.
    const position = stages.findIndex(({ hits }) => hits.some(({ key }) => key === hit.key));
    const stage = stages[position];
    const tag = stage
      ? el("span", { title: stage.name }, `Stage ${position + 1}`)
      : group.parts && badgeOf(result, hit);
    const node = article(result, hit, pattern, tag);
    node.classList.toggle("wanted", hit.key === state.hit);
    const begins = stage?.hits[0].key === hit.key;
    return [begins && el("h3", { class: "stage", dir: "auto", "data-number": position + 1 }, stage.name), node];
  };
  const reach = Math.max(PAGE, group.hits.findIndex((hit) => hit.key === state.hit) + 1);
  // No log line is a better example of its statement than another, so they come in the search's own order.
  const plainly = term || side || (result.logs && !state.hit);
  const next = plainly ? narrowedPager(result, group, { term, side }) : groupPager(result, group, reach);
  const top = !result.counted && result.window < result.total;
  const where = side ? " in the span before" : top ? ` of the ${number(result.window)} read` : "";
  const tally = el("span", {}, "…");
  const counted = (total) => {
    tally.textContent =
      (top ? number(total) + where : count(total, "match", "matches") + where) + (term && ` with “${term}”`);
  };
  const last = top && group.beyond && !term && similar(result, group, draw);
  return [about(result, group, tally, { term, side }), paged(next, draw, { counted, last })];
}

/** For a cluster that was not counted among all matches: a way on to the matches like its hits. */
function similar(result, group, draw) {
  const heading = el("h3", { class: "section" }, "Similar matches");
  const counted = (total) => (heading.textContent = count(total, "similar match", "similar matches"));
  const show = () =>
    fill(node, heading, paged(othersPager(result, group.beyond, group.hits), draw, { counted })).focus();
  const button = el("button", { class: "similar", onclick: show }, "Find similar among the other matches");
  const node = el("div", { tabindex: -1 }, el("div", { class: "pager" }, button));
  return node;
}

function about(result, group, tally, { term, side }) {
  const words = group.template ? [] : group.entities.length ? group.entities : group.terms;
  const siblings = result.clusters.filter(({ id }) => group.siblings.includes(id));
  const choice = (text, pressed, place) =>
    el("button", { dir: "auto", "aria-pressed": String(pressed), onclick: () => openGroup(group.key, place) }, text);
  const termChoice = (word) => choice(word, word === term, { term: word === term ? "" : word, side });
  const divisible = !group.template && (group.parts || group.total > 3);
  return el(
    "div",
    { class: "about" },
    el(
      "p",
      { class: "facts" },
      el(
        "span",
        {},
        flags(group),
        tally,
        group.context && ` · ${group.context}`,
        group.start !== null && ` · ${period(group.start, group.end)}`,
      ),
      divisible && el("button", { class: "plain", onclick: () => regroup(result, [group]) }, "Split further"),
    ),
    group.before !== undefined &&
      el(
        "p",
        { class: "terms" },
        choice(`This span: ${amount(result, group.total)}`, !side, { term }),
        choice(`The span before: ${amount(result, group.before)}`, Boolean(side), { term, side: "before" }),
      ),
    (words.length || term) &&
      el(
        "p",
        { class: "terms" },
        [...new Set([...words.slice(0, MARKED_TERMS), term])].filter(Boolean).map(termChoice),
      ),
    siblings.length && el("p", { class: "siblings" }, "Events like it", siblings.slice(0, 4).map(badge)),
  );
}

const badge = (group) => el("button", { class: "badge", tabindex: -1, ...standsFor(group) }, group.name);

function article({ logs }, hit, pattern, tag) {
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
    { tabindex: -1, "data-key": hit.key },
    hit.title && el("h3", { dir: "auto" }, marked(hit.title.slice(0, 500), pattern)),
    hit.title || short ? text : el("p", { class: "text" }, `Document ${hit.id} has no text.`),
    el(
      "p",
      { class: "meta" },
      tag,
      hit.time !== null && el("time", { title: "UTC" }, (logs ? second : moment)(hit.time)),
      cut && el("button", { class: "plain", "aria-expanded": "false", onclick: toggle }, "More"),
    ),
  );
}

/**
 * A list that asks `next` for a page of hits at once, unless it is given the `first`, and again at each click.
 * It tells `counted` the total, and ends with the element `last`.
 */
function paged(next, draw, { first, counted, last }) {
  const [list, seen] = [el("div"), new Set()];
  const status = el("p", { class: "hint", role: "status" });
  const more = el("button", { class: "more", hidden: true, onclick: () => track(load()) });
  let [fetched, loading] = [0, false];

  function add({ hits, total }) {
    // Documents that arrive between two pages push some hits onto both.
    const page = el("div", {}, hits.filter(({ key }) => !seen.has(key) && seen.add(key)).map(draw));
    list.append(page);
    if (more === document.activeElement) page.querySelector("article")?.focus({ preventScroll: true });
    fetched += hits.length;
    more.hidden = fetched >= total || !hits.length;
    more.textContent = "Show more";
    status.textContent = more.hidden ? "" : `${number(seen.size)} of ${number(total)}`;
    counted?.(total);
    if (more.hidden && last) list.append(last);
    const wanted = page.querySelector(".wanted");
    if (!wanted?.isConnected) return;
    const top = wanted.previousElementSibling?.matches(".stage") ? wanted.previousElementSibling : wanted;
    pane.scrollTop += top.getBoundingClientRect().top - pane.getBoundingClientRect().top;
  }

  async function load() {
    if (loading) return;
    loading = true;
    try {
      add(await next());
    } catch (error) {
      status.textContent = `${error.title}. ${error.message}`;
      Object.assign(more, { hidden: false, textContent: "Try again" });
    }
    loading = false;
  }

  if (first) add(first);
  else track(load());
  return [list, el("div", { class: "pager" }, status, more)];
}
