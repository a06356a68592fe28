import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.elasticsearch.common.logging.LogConfigurator;
import org.elasticsearch.common.settings.Settings;
import org.elasticsearch.env.Environment;
import org.elasticsearch.node.InternalSettingsPreparer;
import org.elasticsearch.node.Node;
import org.elasticsearch.plugins.PluginsLoader;

/** Starts a node from the server's jars, which come without a launcher. Each argument is -Ename=value. */
public class ElasticsearchNode {
    public static void main(String[] arguments) throws Exception {
        Settings.Builder given = Settings.builder();
        for (String argument : arguments) {
            String[] setting = argument.substring("-E".length()).split("=", 2);
            given.put(setting[0], setting[1]);
        }
        LogConfigurator.configureESLogging();
        LogConfigurator.setNodeName("node");
        LogConfigurator.configureWithoutConfig(Settings.EMPTY);
        Environment environment =
            InternalSettingsPreparer.prepareEnvironment(given.build(), Map.of(), Path.of("config"), () -> "node");
        var modules = PluginsLoader.loadModulesBundles(environment.modulesDir(), false);
        new Node(environment, PluginsLoader.createPluginsLoader(modules, Set.of(), Map.of(), false)).start();
        Thread.currentThread().join();
    }
}
