import com.linkedin.data.avro.DataToAvroSchemaTranslationOptions;
import com.linkedin.data.avro.SchemaTranslator;
import com.linkedin.data.schema.DataSchema;
import com.linkedin.data.schema.resolver.MultiFormatDataSchemaResolver;

/** Prints a line for each record named after the resolver path: its Avro as Pegasus makes it, or "refused". */
public class Translate {
  public static void main(String[] arguments) {
    for (int i = 1; i < arguments.length; i++) {
      StringBuilder errors = new StringBuilder();
      try {
        DataSchema schema = MultiFormatDataSchemaResolver.withBuiltinFormats(arguments[0]).findDataSchema(arguments[i], errors);
        System.out.println(schema == null || errors.length() > 0
            ? "refused"
            : SchemaTranslator.dataToAvroSchemaJson(schema, new DataToAvroSchemaTranslationOptions()));
      } catch (RuntimeException problem) {
        System.out.println("refused");
      }
    }
  }
}
