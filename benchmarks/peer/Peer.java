// Serves Carrot2 over a pipe: a JSON line in, a JSON line out. Only the clustering call is timed.

import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Scanner;
import java.util.function.BiConsumer;
import org.carrot2.clustering.Cluster;
import org.carrot2.clustering.ClusteringAlgorithm;
import org.carrot2.clustering.Document;
import org.carrot2.clustering.kmeans.BisectingKMeansClusteringAlgorithm;
import org.carrot2.clustering.lingo.LingoClusteringAlgorithm;
import org.carrot2.clustering.stc.STCClusteringAlgorithm;
import org.carrot2.language.LanguageComponents;

public class Peer {
  public record Entry(int position, String title, String text) implements Document {
    @Override
    public void visitFields(BiConsumer<String, String> field) {
      field.accept("title", title);
      field.accept("text", text);
    }
  }

  public record Question(String algorithm, String language, String query, List<Entry> documents) {
    ClusteringAlgorithm withDefaults() {
      if (algorithm.equals("STC")) {
        var chosen = new STCClusteringAlgorithm();
        chosen.queryHint.set(query);
        return chosen;
      }
      if (algorithm.equals("Lingo")) {
        var chosen = new LingoClusteringAlgorithm();
        chosen.queryHint.set(query);
        return chosen;
      }
      var chosen = new BisectingKMeansClusteringAlgorithm();
      chosen.queryHint.set(query);
      return chosen;
    }
  }

  public record Group(String label, List<Integer> members) {
    static Group of(Cluster<Entry> cluster) {
      var members = cluster.getDocuments().stream().map(Entry::position).toList();
      return new Group(String.join(", ", cluster.getLabels()), members);
    }
  }

  public record Answer(double seconds, List<Group> groups) {}

  public static void main(String[] unused) throws Exception {
    var mapper = new ObjectMapper();
    var resources = LanguageComponents.loader().load();
    var lines = new Scanner(System.in, StandardCharsets.UTF_8).useDelimiter("\n");
    while (lines.hasNext()) {
      var question = mapper.readValue(lines.next(), Question.class);
      var algorithm = question.withDefaults();
      var language = resources.language(question.language());
      long before = System.nanoTime();
      var clusters = algorithm.cluster(question.documents().stream(), language);
      var answer = new Answer((System.nanoTime() - before) * 1e-9, clusters.stream().map(Group::of).toList());
      System.out.write(mapper.writeValueAsBytes(answer));
      System.out.println();
    }
  }
}
