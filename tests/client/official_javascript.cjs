// The same calls as official_python.py, through the official JavaScript client.
const { Client } = require("@elastic/elasticsearch");

async function main(node, index) {
  const seen = { scan: 0 };
  const search = { query: { match: { text: "guide" } }, ext: { clustering: {} } };

  const client = new Client({ node, compression: true });
  seen.window = (await client.search({ index, ...search })).ext.clustering.window;
  const datasource = Array.from({ length: 30 }, () => ({ text: "more" }));
  const onDocument = () => ({ index: { _index: index } });
  seen.bulk = (await client.helpers.bulk({ datasource, onDocument, refreshOnCompletion: index })).successful;
  for await (const _ of client.helpers.scrollDocuments({ index, size: 7 })) seen.scan++;
  seen.msearch = (await client.msearch({ index, searches: [{}, search] })).responses[0].ext.clustering.window;
  seen.async = (await client.asyncSearch.submit({ index, ...search })).response.ext.clustering.window;
  await client.search({ index, ext: { clustering: { windw: 1 } } }).catch((error) => {
    seen.error = error.meta.body.error.type;
  });

  const sniffing = new Client({ node, sniffOnStart: true });
  await new Promise((resolve, reject) => sniffing.diagnostic.on("sniff", (error) => (error ? reject(error) : resolve())));
  const ports = sniffing.connectionPool.connections.map((connection) => connection.url.port);
  seen.sniffed = ports.length > 0 && ports.every((port) => port === new URL(node).port);
  await Promise.all([client.close(), sniffing.close()]);
  console.log(JSON.stringify(seen));
}

main(...process.argv.slice(2));
