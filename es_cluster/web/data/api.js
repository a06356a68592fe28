// The public HTTP API, called as the person at the browser. Every call has a time limit, and fails with a `Trouble`.

import { Trouble, noProxy, refusal, timedOut } from "./errors.js";

/** The proxy's address, with any prefix that a gateway puts before it. */
export const ROOT = location.origin + location.pathname.replace(/\/_es_cluster\/ui$/, "");

const SECONDS = 30;
const KEPT = 60;
const replies = new Map();

/** Replies are kept so that going back is instant. A new search forgets them. */
export const forget = () => replies.clear();

export function indexPath(index, endpoint) {
  // In a link's fragment, `_template` or `..` would turn a search into a call of some other API.
  if (/^(_(?!all$)|\.+$)/.test(index)) throw new Trouble("There is no such index", `No index can be named “${index}”.`);
  return `/${encodeURIComponent(index).replaceAll("%2C", ",")}/${endpoint}`;
}

async function send(path, json, signal) {
  const post = json && { method: "POST", body: json, headers: { "Content-Type": "application/json" } };
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(), 1000 * SECONDS);
  try {
    const response = await fetch(ROOT + path, {
      ...post,
      signal: AbortSignal.any([limit.signal, signal ?? []].flat()),
    });
    return { status: response.status, reply: readJson(await response.text()) };
  } catch {
    throw limit.signal.aborted ? timedOut(SECONDS) : noProxy();
  } finally {
    clearTimeout(timer);
  }
}

/** Undefined for a gateway's page of HTML. */
function readJson(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export async function call(path, body, signal) {
  const json = JSON.stringify(body);
  const key = `${path} ${json}`;
  if (replies.has(key)) return replies.get(key);
  const { status, reply } = await send(path, json, signal);
  if (status !== 200) throw refusal(status, reply?.error);
  if (!reply) throw new Trouble("The answer was not from es-cluster", "If your login has run out, reload the page.");
  if (!reply.ext?.clustering?.error) replies.set(key, reply);
  if (replies.size > KEPT) replies.delete(replies.keys().next().value);
  return reply;
}

export const search = async (index, body, signal) => call(indexPath(index, "_search"), body, signal);

/** As `search`, for one that counts. A count that misses a shard would be wrong, so it fails instead. */
export async function aggregate(index, query, aggs) {
  const reply = await search(index, { size: 0, track_total_hits: false, query, aggs });
  if (reply.timed_out || reply._shards.failed) throw new Trouble("Some shards did not answer", "Try again.");
  return reply.aggregations;
}

/** The open indices, aliases and data streams that the caller may see; none if listing them is refused. */
export async function listIndices(signal) {
  const { status, reply } = await send("/_resolve/index/*", undefined, signal);
  if (status === 401 || status === 429 || status >= 500) throw refusal(status, reply?.error);
  const { indices = [], aliases = [], data_streams = [] } = reply ?? {};
  return [...indices, ...aliases, ...data_streams]
    .filter(({ name, attributes }) => !name.startsWith(".") && !attributes?.includes("closed"))
    .map(({ name }) => name)
    .sort();
}
