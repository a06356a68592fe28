// The query DSL behind a state.

import { DAY, parseTime } from "../format.js";

export const PAGE = 25;

const ADDED_TERM_BOOST = 0.5;
const EXCLUDED = /(?:^|\s)-("[^"]*"?|\S+)/g;

// People bring Lucene's operators with them. Between quotes, or with nothing to work on, they are words.
const SPELT = /"[^"]*"?|(?<=\S\s+)(AND|OR)\s+(?=\S)|(?<!\S)(NOT)\s+(?=\S)/g;
const SIGNS = { AND: "", OR: "| ", NOT: "-" };

const withSigns = (q) => q.replace(SPELT, (found, between, before) => SIGNS[between ?? before] ?? found);

const anyOf = (clauses) => (clauses.length === 1 ? clauses[0] : { bool: { should: clauses, minimum_should_match: 1 } });

/** Run a text clause over the index's fields, entering nested objects where they hold some. */
function overFields(schema, clause) {
  const groups = Map.groupBy(schema.searched, (field) =>
    schema.nested.findLast((path) => field.startsWith(`${path}.`)),
  );
  return anyOf(
    [...groups].map(([path, fields]) => (path ? { nested: { path, query: clause(fields) } } : clause(fields))),
  );
}

/** The search box and the accepted terms. `simple_query_string` is the one syntax that no text can break. */
export function textQuery({ q: written, add }, schema) {
  const q = withSigns(written);
  if (!q) return { match_all: {} };
  const flags = "PHRASE|NOT|PREFIX|OR|WHITESPACE";
  const typed = (query) =>
    overFields(schema, (fields) => ({
      simple_query_string: { query, fields, default_operator: "and", flags, lenient: true },
    }));
  const added = (query) =>
    overFields(schema, (fields) => ({
      multi_match: { query, type: "phrase", fields, lenient: true, boost: ADDED_TERM_BOOST },
    }));
  const excluded = [...q.matchAll(EXCLUDED)].map(([, words]) => typed(words));
  if (!add.length || !excluded.length) return anyOf([typed(q), ...add.map(added)]);
  return anyOf([typed(q), { bool: { must: [anyOf(add.map(added))], must_not: excluded } }]);
}

/** The words that the search asks for, without its operators and the words that it excludes. */
export const queryWords = (q) =>
  withSigns(q)
    .replace(EXCLUDED, " ")
    .match(/[^\s"|*]+/g) ?? [];

export function rangeClause(field, first, last) {
  const iso = (time) => (time === null ? undefined : new Date(time).toISOString());
  return { range: { [field]: { gte: iso(first), lte: iso(last), format: "strict_date_optional_time" } } };
}

/** The first and last millisecond of the time span, or null at an open end. All of `to`'s day or minute is in. */
export function spanOf({ from, to }) {
  const last = parseTime(to);
  return [parseTime(from), last === null ? null : last + (to.includes("T") ? 60_000 : DAY) - 1];
}

export function spanFilters(state, schema) {
  const [first, last] = spanOf(state);
  return schema.date && (first ?? last) !== null ? [rangeClause(schema.date, first, last)] : [];
}

/** A sampled cluster stands for its like among all matches; any other, for exactly its hits. */
export const gatherFilter = (clusters) =>
  anyOf(clusters.map((cluster) => (cluster.estimate && cluster.broadFilter) || cluster.filter));

/** The search as a user would write it, without what only this page needs. */
export function searchBody(state, schema, gathered) {
  const text = textQuery(state, schema);
  const filter = [...spanFilters(state, schema), ...gathered];
  const unless = (usual, value) => (value === usual ? undefined : value);
  return {
    query: filter.length ? { bool: { must: [text], filter } } : text,
    sort: !state.q && schema.date ? [{ [schema.date]: { order: "desc", unmapped_type: "date" } }] : undefined,
    ext: {
      clustering: {
        ...schema.chosen,
        method: unless("topics", state.method),
        granularity: unless("normal", state.granularity),
        context: unless("", state.context),
        context_field: unless("", state.by),
        window: Number(state.window) || undefined,
        // Left to itself, the proxy would also keep added terms and a broad filter's words out of labels.
        query_hint: state.add.length || gathered.length ? queryWords(state.q).join(" ") : undefined,
      },
    },
  };
}
