import com.linkedin.data.avro.DataToAvroSchemaTranslationOptions;
import com.linkedin.data.avro.SchemaTranslator;
import com.linkedin.data.schema.DataSchema;
import com.linkedin.data.schema.SchemaToPdlEncoder;
import com.linkedin.data.schema.grammar.PdlSchemaParser;
import com.linkedin.data.schema.resolver.DefaultDataSchemaResolver;
import com.linkedin.data.schema.resolver.MultiFormatDataSchemaResolver;
import java.io.IOException;
import java.io.StringWriter;

/** Prints a line for each record named after the resolver path: its Avro as Pegasus makes it, or "refused". */
public class Translate {
  public static void main(String[] arguments) throws IOException {
    for (int i = 1; i < arguments.length; i++) {
      try {
        System.out.println(translate(arguments[0], arguments[i]));
      } catch (RuntimeException problem) {
        System.out.println("refused");
      }
    }
  }

  /** Prints the schema as PDL and reads it back first, as Pegasus itself has done since 29.18.7. */
  static String translate(String path, String name) throws IOException {
    StringBuilder errors = new StringBuilder();
    DataSchema schema = MultiFormatDataSchemaResolver.withBuiltinFormats(path).findDataSchema(name, errors);
    StringWriter printed = new StringWriter();
    new SchemaToPdlEncoder(printed).encode(schema);
    PdlSchemaParser parser = new PdlSchemaParser(new DefaultDataSchemaResolver());
    parser.parse(printed.toString());
    return errors.length() > 0 || parser.hasError()
        ? "refused"
        : SchemaTranslator.dataToAvroSchemaJson(parser.topLevelDataSchemas().get(0), new DataToAvroSchemaTranslationOptions());
  }
}
