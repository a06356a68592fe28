// The query DSL behind a state. The proxy's `_parse_query` writes the part for the search box, which is `parsed`.

import { DAY, MINUTE, iso, parseTime } from "../format.js";

export const PAGE = 25;

export const anyOf = (clauses) =>
  clauses.length === 1 ? clauses[0] : { bool: { should: clauses, minimum_should_match: 1 } };

export const within = (query, ...filter) => (filter.length ? { bool: { must: [query], filter } } : query);

export const namedFields = (state) => state.fields.match(/[^\s,]+/g) ?? undefined;

export const dateField = (state, parsed) => state.date || parsed.date_field;

export function rangeClause(field, [start, end]) {
  const written = (time) => (time === null ? undefined : iso(time));
  return { range: { [field]: { gte: written(start), lt: written(end), format: "strict_date_optional_time" } } };
}

/** The start of the time span and the moment after its end, or null at an open end. All of `to`'s day or minute is in. */
export function spanOf({ from, to }) {
  const last = parseTime(to);
  return [parseTime(from), last === null ? null : last + (to.includes("T") ? MINUTE : DAY)];
}

export function spanFilters(state, parsed) {
  const [field, span] = [dateField(state, parsed), spanOf(state)];
  return field && span.some((time) => time !== null) ? [rangeClause(field, span)] : [];
}

export const idsClause = (hits) =>
  anyOf(
    [...Map.groupBy(hits, ({ index }) => index)].map(([index, some]) => ({
      bool: { filter: [{ term: { _index: index } }, { ids: { values: some.map(({ id }) => id) } }] },
    })),
  );

/** What to fetch of each hit. The cluster writes the date, since only it knows the format that the index uses. */
export function hitValues(state, parsed, read = []) {
  const field = dateField(state, parsed);
  const names = [...new Set([...read, ...parsed.source_fields])];
  return { _source: names, fields: parsed.date_fields.includes(field) ? [{ field, format: "epoch_millis" }] : [] };
}

/** The search as a user would write it, without what only this page needs. `gathered` has a clause for each step. */
export function searchBody(state, parsed, gathered) {
  const field = dateField(state, parsed);
  const span = spanFilters(state, parsed);
  const unless = (usual, value) => (value === usual ? undefined : value);
  return {
    query: within(parsed.query, ...span, ...gathered),
    sort: !parsed.words.length && field ? [{ [field]: { order: "desc", unmapped_type: "date" } }] : undefined,
    ext: {
      clustering: {
        fields: namedFields(state),
        date_field: unless("", state.date),
        method: unless("", state.method),
        granularity: unless("normal", state.granularity),
        context: unless("", state.context),
        context_field: unless("", state.by),
        window: Number(state.window) || undefined,
        // The top hits say little about how common a topic is, so a comparison takes a random sample.
        sample: unless("", state.sample || (state.compare && "random")),
        // An event is the reports that were read, and not all matches that are like them.
        counts: state.method === "events" ? false : undefined,
        baseline: state.compare && span.length ? state.compare : undefined,
        // Left to itself, the proxy would also keep added terms, and the words of a step's filter, out of labels.
        query_hint: parsed.words.join(" "),
      },
    },
  };
}
