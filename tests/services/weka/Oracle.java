import java.io.BufferedReader;
import java.io.FileReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import weka.classifiers.AbstractClassifier;
import weka.classifiers.Classifier;
import weka.classifiers.Evaluation;
import weka.classifiers.trees.J48;
import weka.core.Instance;
import weka.core.Instances;
import weka.filters.Filter;
import weka.filters.unsupervised.attribute.Remove;

/** Runs Weka's learners. Each line of input is a request, and gets one line of JSON. */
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
            case "train" -> train(learner(request[1]));
            case "evaluate" -> evaluate(request[1].split(" ", 2));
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
    double start = cpuSeconds();
    evaluation.crossValidateModel(new J48(), narrow, 10, new Random(1));
    return Double.toString(cpuSeconds() - start);
  }

  /** Answers with this thread's CPU seconds for training on the whole table. */
  private static String train(Classifier learner) throws Exception {
    double start = cpuSeconds();
    learner.buildClassifier(table);
    return Double.toString(cpuSeconds() - start);
  }

  /**
   * Takes folds, as in "0,1/2;1,2/0" with the training rows first, and a learner. Answers with each
   * fold's probabilities, and with Weka's metrics under our names.
   */
  private static String evaluate(String[] request) throws Exception {
    Evaluation evaluation = new Evaluation(table);
    List<String> predictions = new ArrayList<>();
    for (String fold : request[0].split(";")) {
      Instances training = rows(fold.split("/")[0]);
      Classifier learner = learner(request[1]);
      learner.buildClassifier(training);
      evaluation.setPriors(training);
      List<String> probabilities = new ArrayList<>();
      for (Instance row : rows(fold.split("/")[1])) {
        double[] chances = learner.distributionForInstance(row);
        evaluation.evaluateModelOnceAndRecordPrediction(chances, row);
        probabilities.add(Arrays.toString(chances));
      }
      predictions.add(probabilities.toString());
    }
    String answer = "{\"predictions\":" + predictions
        + ",\"correct\":" + evaluation.correct()
        + ",\"incorrect\":" + evaluation.incorrect()
        + ",\"accuracy\":" + evaluation.pctCorrect() / 100
        + ",\"mean_absolute_error\":" + evaluation.meanAbsoluteError()
        + ",\"root_mean_squared_error\":" + evaluation.rootMeanSquaredError()
        + ",\"relative_absolute_error\":" + evaluation.relativeAbsoluteError() / 100
        + ",\"root_relative_squared_error\":" + evaluation.rootRelativeSquaredError() / 100
        + ",\"log_likelihood\":" + -evaluation.SFSchemeEntropy() * Math.log(2)
        + ",\"recall\":" + evaluation.weightedRecall()
        + ",\"false_positive_rate\":" + evaluation.weightedFalsePositiveRate()
        + ",\"specificity\":" + evaluation.weightedTrueNegativeRate()
        + ",\"precision\":" + evaluation.weightedPrecision()
        + ",\"f_measure\":" + evaluation.weightedFMeasure()
        + ",\"auc\":" + evaluation.weightedAreaUnderROC()
        + ",\"confusion\":" + Arrays.deepToString(evaluation.confusionMatrix()) + "}";
    return answer.replace("NaN", "null");
  }

  /** From a class's name under weka.classifiers, and any options. */
  private static Classifier learner(String call) throws Exception {
    String[] words = call.split(" ");
    return AbstractClassifier.forName(
        "weka.classifiers." + words[0], Arrays.copyOfRange(words, 1, words.length));
  }

  private static Instances rows(String numbers) {
    Instances rows = new Instances(table, 0);
    for (String number : numbers.split(",")) {
      rows.add(table.instance(Integer.parseInt(number)));
    }
    return rows;
  }

  private static double cpuSeconds() {
    return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() / 1e9;
  }
}
