import co.elastic.clients.elasticsearch.ElasticsearchClient;
import co.elastic.clients.elasticsearch._types.ElasticsearchException;
import co.elastic.clients.elasticsearch._types.Refresh;
import co.elastic.clients.elasticsearch._types.query_dsl.Query;
import co.elastic.clients.elasticsearch.core.BulkRequest;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.HashMap;
import java.util.Map;

/** Ordinary calls of the typed Java client, which ask nothing of the proxy: `OfficialJava.java PROXY_URL INDEX`. */
public class OfficialJava {
    public static void main(String[] arguments) throws Exception {
        String index = arguments[1];
        Map<String, Object> seen = new HashMap<>();
        Query guide = Query.of(q -> q.match(m -> m.field("text").query("guide")));
        try (var client = ElasticsearchClient.of(c -> c.host(arguments[0]))) {
            var bulk = new BulkRequest.Builder().index(index).refresh(Refresh.True);
            for (int number = 0; number < 30; number++) {
                String id = "new/" + number;
                bulk.operations(o -> o.index(i -> i.id(id).document(Map.of("text", "more"))));
            }
            seen.put("bulk", client.bulk(bulk.build()).items().stream().filter(item -> item.error() == null).count());
            seen.put("get", client.get(g -> g.index(index).id("new/7"), Map.class).source().get("text"));

            var found = client.search(
                s -> s.index(index).query(guide).aggregations("a", a -> a.terms(t -> t.field("subject"))), Map.class);
            seen.put("total", found.hits().total().value());
            seen.put("hits", found.hits().hits().size());
            seen.put("buckets", found.aggregations().get("a").sterms().buckets().array().size());

            var several = client.msearch(
                m -> m.index(index).searches(s -> s.header(h -> h).body(b -> b.query(guide))), Map.class);
            seen.put("msearch", several.responses().get(0).result().hits().total().value());
            try {
                client.search(s -> s.index(index + "-absent"), Map.class);
            } catch (ElasticsearchException error) {
                seen.put("error", error.error().type());
            }
        }
        System.out.println(new ObjectMapper().writeValueAsString(seen));
    }
}
