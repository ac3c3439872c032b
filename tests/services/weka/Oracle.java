import java.io.BufferedReader;
import java.io.FileReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import weka.classifiers.Evaluation;
import weka.classifiers.trees.J48;
import weka.core.Instance;
import weka.core.Instances;
import weka.filters.Filter;
import weka.filters.unsupervised.attribute.Remove;

/** Runs Weka's J48 at its defaults. Each line of input is a request, and gets one line of JSON. */
public final class Oracle {
  private static Instances table;

  public static void main(String[] arguments) throws Exception {
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      String[] request = line.split(" ", 2);
      System.out.println(
          switch (request[0]) {
            case "load" -> load(request[1]);
            case "fit" -> fit(Integer.parseInt(request[1]));
            case "time" -> time(Arrays.stream(request[1].split(" ")).mapToInt(Integer::parseInt));
            default -> throw new IllegalArgumentException(line);
          });
    }
  }

  /** Reads an ARFF file whose last column is the class, and answers with its number of rows. */
  private static String load(String path) throws Exception {
    try (BufferedReader file = new BufferedReader(new FileReader(path))) {
      table = new Instances(file);
    }
    table.setClassIndex(table.numAttributes() - 1);
    return Integer.toString(table.numInstances());
  }

  /** Fits a tree to the first rows, and answers with its size and its predictions for all rows. */
  private static String fit(int trainingRows) throws Exception {
    J48 tree = new J48();
    tree.buildClassifier(new Instances(table, 0, trainingRows));
    int[] predictions = new int[table.numInstances()];
    double[][] probabilities = new double[table.numInstances()][];
    for (int index = 0; index < predictions.length; index++) {
      Instance row = table.instance(index);
      predictions[index] = (int) tree.classifyInstance(row);
      probabilities[index] = tree.distributionForInstance(row);
    }
    return "{\"size\":" + (int) tree.measureTreeSize()
        + ",\"leaves\":" + (int) tree.measureNumLeaves()
        + ",\"predictions\":" + Arrays.toString(predictions)
        + ",\"probabilities\":" + Arrays.deepToString(probabilities) + "}";
  }

  /**
   * Answers with this thread's CPU seconds for a 10-fold cross-validation on some columns. Picking
   * the columns and collecting garbage are not counted.
   */
  private static String time(IntStream columns) throws Exception {
    Remove keep = new Remove();
    keep.setAttributeIndicesArray(
        IntStream.concat(columns, IntStream.of(table.classIndex())).toArray());
    keep.setInvertSelection(true);
    keep.setInputFormat(table);
    Instances narrow = Filter.useFilter(table, keep);
    Evaluation evaluation = new Evaluation(narrow);
    evaluation.setDiscardPredictions(true);
    long start = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    evaluation.crossValidateModel(new J48(), narrow, 10, new Random(1));
    long end = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    return Double.toString((end - start) / 1e9);
  }
}
