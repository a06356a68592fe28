// The same calls as OfficialJava.java, through the typed Go client.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/elastic/go-elasticsearch/v9"
	"github.com/elastic/go-elasticsearch/v9/typedapi/esdsl"
	"github.com/elastic/go-elasticsearch/v9/typedapi/types"
	"github.com/elastic/go-elasticsearch/v9/typedapi/types/enums/refresh"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	ctx, index, seen := context.Background(), os.Args[2], map[string]any{}
	client := must(elasticsearch.NewTypedClient(elasticsearch.Config{Addresses: os.Args[1:2]}))
	guide := esdsl.NewMatchQuery("text", "guide")

	bulk := client.Bulk().Index(index).Refresh(refresh.True)
	for number := range 30 {
		id := fmt.Sprint("new-", number)
		must(0, bulk.IndexOp(types.IndexOperation{Id_: &id}, map[string]string{"text": "more"}))
	}
	if loaded := must(bulk.Do(ctx)); !loaded.Errors {
		seen["bulk"] = len(loaded.Items)
	}
	var source struct{ Text string }
	must(0, json.Unmarshal(must(client.Get(index, "new-7").Do(ctx)).Source_, &source))
	seen["get"] = source.Text

	subjects := esdsl.NewAggregations().Terms(esdsl.NewTermsAggregation().Field("subject"))
	found := must(client.Search().Index(index).Query(guide).AddAggregation("a", subjects).Do(ctx))
	seen["total"], seen["hits"] = found.Hits.Total.Value, len(found.Hits.Hits)
	seen["buckets"] = len(found.Aggregations["a"].(*types.StringTermsAggregate).Buckets.([]types.StringTermsBucket))

	several := client.Msearch().Index(index)
	must(0, several.AddSearch(types.MultisearchHeader{}, types.SearchRequestBody{Query: guide.QueryCaster()}))
	seen["msearch"] = must(several.Do(ctx)).Responses[0].(*types.MultiSearchItem).Hits.Total.Value

	var refusal *types.ElasticsearchError
	if _, err := client.Search().Index(index + "-absent").Do(ctx); errors.As(err, &refusal) {
		seen["error"] = refusal.ErrorCause.Type
	}
	must(0, json.NewEncoder(os.Stdout).Encode(seen))
}
