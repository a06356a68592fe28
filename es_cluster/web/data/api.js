// The public HTTP API, called as the person at the browser.

/** The proxy's address, with any prefix that a gateway puts before it. */
export const ROOT = location.origin + location.pathname.replace(/\/_es_cluster\/ui$/, "");

const KEPT = 24;
const replies = new Map();

/** Replies are kept so that going back is instant. A new search forgets them. */
export const forget = () => replies.clear();

export function indexPath(index, endpoint) {
  // In a link's fragment, `_template` or `..` would turn a search into a call of some other API.
  if (/^(_(?!all$)|\.+$)/.test(index)) throw new Error(`No index can be named “${index}”.`);
  return `/${encodeURIComponent(index).replaceAll("%2C", ",")}/${endpoint}`;
}

export async function call(path, body, signal) {
  const json = JSON.stringify(body);
  const key = `${path} ${json}`;
  if (replies.has(key)) return replies.get(key);
  const post = body && { method: "POST", body: json, headers: { "Content-Type": "application/json" } };
  const response = await fetch(ROOT + path, { ...post, signal }).catch(() => {
    throw new Error("The proxy does not answer. Is es-cluster still running?");
  });
  if (!response.ok) throw new Error(await explain(response));
  const reply = await response.json();
  if (!reply.ext?.clustering?.error) replies.set(key, reply);
  if (replies.size > KEPT) replies.delete(replies.keys().next().value);
  return reply;
}

export const search = async (index, body, signal) => call(indexPath(index, "_search"), body, signal);

/** The open indices, aliases and data streams that the caller may see; none if listing is refused. */
export async function listIndices() {
  const { indices = [], aliases = [], data_streams = [] } = await call("/_resolve/index/*").catch(() => ({}));
  return [...indices, ...aliases, ...data_streams]
    .filter(({ name, attributes }) => !name.startsWith(".") && !attributes?.includes("closed"))
    .map(({ name }) => name)
    .sort();
}

async function explain(response) {
  if (response.status === 401) return "The cluster asks for a login. Reload the page to sign in.";
  const { error } = await response.json().catch(() => ({}));
  return error?.root_cause?.[0]?.reason ?? error?.reason ?? `The cluster answered with status ${response.status}.`;
}
