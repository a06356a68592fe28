// Which fields of an index hold its titles, text and dates. The proxy decides; one small search asks it.

import { call, indexPath, search } from "./api.js";

const PROBE = { window: 100, sample: "top", hits_per_cluster: 0 };
const MOST_SEARCHED = 20; // each word searched costs a clause in each field, and clusters cap those

let last = {};

export async function loadSchema(state, signal) {
  const key = JSON.stringify([state.index, state.fields, state.date]);
  if (key !== last.key) last = { key, schema: await discover(state, signal) };
  return last.schema;
}

async function discover(state, signal) {
  const chosen = {
    fields: state.fields.match(/[^\s,]+/g) ?? undefined,
    date_field: state.date || undefined,
  };
  const [capabilities, probe] = await Promise.all([
    call(indexPath(state.index, "_field_caps?fields=*"), undefined, signal),
    search(state.index, { size: 0, ext: { clustering: { ...chosen, ...PROBE } } }, signal),
  ]);
  const { fields = [], date_field: evident, error } = probe.ext.clustering;
  if (!fields.length) throw new Error(error?.reason ?? `No document in “${state.index}” has text to search.`);

  const ofType = (...types) =>
    Object.keys(capabilities.fields)
      .filter((name) => !name.startsWith("_") && types.some((type) => type in capabilities.fields[name]))
      .sort();
  const dates = ofType("date", "date_nanos");
  const date = chosen.date_field ?? evident;
  const names = fields.map((field) => field.split("^")[0]);
  const further = chosen.fields ? [] : ofType("text", "match_only_text").filter((name) => !names.includes(name));
  const title = names.length > 1 ? names.find((name, n) => name !== fields[n]) : undefined;
  return {
    chosen,
    fields,
    searched: [...fields, ...further.slice(0, MOST_SEARCHED)],
    title,
    texts: names.filter((name) => name !== title),
    date,
    dates,
    keywords: ofType("keyword").filter((name) => !names.includes(name.replace(/\.keyword$/, ""))),
    nested: ofType("nested"),
    source: date ? [...names, date] : names,
  };
}
