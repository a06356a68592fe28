// What went wrong and what to do about it, in the words of this page and not those of the API.

/** `outage` says that nothing is wrong with the search, so the page may keep trying it. */
export class Trouble extends Error {
  constructor(title, advice, { outage = false } = {}) {
    super(advice);
    Object.assign(this, { title, outage });
  }
}

const CONTROLS = {
  fields: "Options > Text fields",
  window: "Options > Hits to read",
  sample: "Options > Which hits",
  date_field: "Options > Date field",
  context_field: "Options > Regroup around a field’s values",
  context: "Regroup around",
  baseline: "Compare with the span before",
  q: "The search box",
};

/** A reason from the API as a sentence, with this page's name for each option. */
export function inPageWords(reason) {
  const text = String(reason)
    .replace(/(?:the )?option \[(\w+)\]/gi, (found, name) => CONTROLS[name] ?? found)
    .replace(/\bthe baseline\b/gi, "the span before")
    .replace(/\[([^\][]*)\]/g, "“$1”");
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.?!]$/.test(text) ? "" : ".");
}

export const noProxy = () =>
  new Trouble("The proxy does not answer", "Check that es-cluster is still running.", { outage: true });

export const timedOut = (seconds) =>
  new Trouble(
    `No answer after ${seconds} seconds`,
    "The cluster is slow or stuck. Try again, or try a shorter time span.",
  );

/** From an HTTP status, and the `error` of the reply or of its `ext.clustering`. */
export function refusal(status, error) {
  const { type = "", reason = `the answer had the status ${status}` } = error?.root_cause?.[0] ?? error ?? {};
  const said = inPageWords(reason.replace(/\bupstream\b/g, "cluster"));
  if (status === 401) return new Trouble("The cluster asks for a login", "Reload the page to sign in.");
  if (status === 403) return new Trouble("Your login may not read this index", `Choose another index. ${said}`);
  if (status === 429 || type === "overloaded" || /\b429\b|rejected_execution/.test(reason)) {
    return new Trouble("The cluster is too busy", `Wait a moment, then try again. ${said}`);
  }
  if (type === "index_not_found_exception") return new Trouble("There is no such index", `Choose another. ${said}`);
  if (type === "deadline_exceeded") {
    return new Trouble("Grouping took too long", "Try again, or choose fewer under Options > Hits to read.");
  }
  if (type === "no_text") {
    return new Trouble("These hits have no text to group", "Name the fields that hold it under Options > Text fields.");
  }
  if (/too_many_(nested_)?clauses|maxClauseCount/.test(JSON.stringify(error ?? ""))) {
    return new Trouble("The search is too long", "Use fewer words, or name fewer fields under Options > Text fields.");
  }
  if (status >= 502 && status <= 504) {
    return new Trouble("The cluster does not answer", said, { outage: true });
  }
  return new Trouble("That search did not run", said);
}

export function nothingMatches(state, parsed) {
  const names = (fields) =>
    fields
      .slice(0, 6)
      .map((field) => `“${field.split("^")[0]}”`)
      .join(", ");
  const narrowing = [parsed.words.length > 1 && "fewer words", (state.from || state.to) && "a longer time span"];
  const advice = [
    ...parsed.warnings.map(({ reason }) => inPageWords(reason)),
    parsed.words.length && `The search looked in ${names(parsed.fields)}.`,
    parsed.words.length &&
      parsed.unsearched_fields.length &&
      `To look inside ${names(parsed.unsearched_fields)}, which is slower, name it under Options > Text fields.`,
    narrowing.some(Boolean) && `Try ${narrowing.filter(Boolean).join(", or ")}.`,
    !state.q && !state.from && !state.to && `“${state.index}” holds no documents, or names no index.`,
  ];
  if (state.to && state.from > state.to)
    return { title: "Nothing matches", message: "The time span ends before it starts." };
  return { title: "Nothing matches", message: advice.filter(Boolean).join(" ") || "Try a wider search." };
}
