import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.Executors;
import org.languagetool.JLanguageTool;
import org.languagetool.Languages;

/** Corrects standard input line by line with LanguageTool's top suggestions, on every core. */
public class Peer {
  static final ThreadLocal<JLanguageTool> TOOL =
      ThreadLocal.withInitial(() -> new JLanguageTool(Languages.getLanguageForShortCode("en-US")));

  static String correct(String line) throws Exception {
    var text = new StringBuilder();
    int cursor = 0;
    for (var match : TOOL.get().check(line)) {
      if (match.getFromPos() >= cursor && !match.getSuggestedReplacements().isEmpty()) {
        text.append(line, cursor, match.getFromPos()).append(match.getSuggestedReplacements().get(0));
        cursor = match.getToPos();
      }
    }
    return text.append(line.substring(cursor)).toString();
  }

  public static void main(String[] arguments) throws Exception {
    var checkers = Executors.newFixedThreadPool(Runtime.getRuntime().availableProcessors());
    var writer = Executors.newSingleThreadExecutor();
    var output = new PrintStream(System.out, true, StandardCharsets.UTF_8);
    new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8))
        .lines()
        .forEach(
            line -> {
              var corrected = checkers.submit(() -> correct(line));
              writer.submit(() -> output.append(corrected.get() + "\n"));
            });
    checkers.shutdown();
    writer.shutdown();
  }
}
