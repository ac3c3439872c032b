use proptest::prelude::*;

use super::*;

const ARFF: &str = "% A comment\n@RELATION t\n@attribute 'a b' {x, 'y,\\'z', '?'}\n\
    @attribute n REAL\n@attribute class{no,yes,never}\n@data\n";

fn read(
    name: &str,
    text: &str,
    target: &str,
    cuts: &[f64],
) -> Result<(Dataset, Vec<String>), String> {
    let task = Task { target: target.into(), cuts: cuts.into(), ..Task::default() };
    let source = Source::from_bytes(name, text.as_bytes(), &[]);
    source.and_then(|source| source.dataset(&task)).map_err(|error| error.to_string())
}

fn values(data: &Dataset) -> String {
    format!("{:?}", Vec::from_iter(data.columns.iter().map(|column| &column.values)))
}

#[test]
fn reads_dense_sparse_and_weighted_arff_rows() {
    let text =
        format!("{ARFF}'y,\\'z', 1.5,yes % why\r\n?,?,no,{{2.5}}\n{{1 4, 2 yes}}\n'?',0,?\n");
    let (data, notes) = read("t.ARFF", &text, "class", &[]).unwrap();
    assert_eq!(values(&data), "[[1.0, NaN, 0.0], [1.5, NaN, 4.0]]");
    assert_eq!((data.labels, data.weights), (vec![1, 0, 1], vec![1.0, 2.5, 1.0]));
    assert_eq!(data.classes, ["no", "yes", "never"]);
    assert_eq!(notes, ["rows left out for having no \"class\": 1"]);
}

#[test]
fn bad_arff_is_refused_by_line() {
    let refusal = |rows: &str| read("t.arff", &format!("{ARFF}{rows}"), "class", &[]).unwrap_err();
    assert_eq!(refusal("x,1"), "t.arff, row 7: has 2 values, but 3 attributes are declared");
    assert_eq!(refusal("w,1,no"), "t.arff, row 7, column \"a b\": \"w\" must be a declared value");
    assert_eq!(refusal("x,inf,no"), "t.arff, row 7, column \"n\": \"inf\" must be a number");
    assert!(refusal("'x,1,no").contains("never closes"));
    assert!(refusal("{9 x}").contains("sparse row"));
    assert!(refusal("x,1,no,{-1}").contains("weight"));
}

#[test]
fn a_cut_starts_its_band() {
    let (data, _) = read("t.csv", "a,mark\n1,7.5\n2,8\n3,12\n", "Mark", &[12.0, 8.0]).unwrap();
    assert_eq!(data.classes, ["below 8", "8 to below 12", "12 or more"]);
    assert_eq!(data.labels, [0, 1, 2]);
}

#[test]
fn a_numeric_target_has_a_class_for_each_of_a_few_values() {
    let (data, _) = read("t.csv", "a,y\n1,10\n2,9\n3,10.0\n", "y", &[]).unwrap();
    assert_eq!((data.classes, data.labels), (vec!["9".into(), "10".into()], vec![1, 0, 1]));
    let many: String = (0..30).map(|row| format!("1,{row}\n")).collect();
    assert!(read("t.csv", &format!("a,y\n{many}"), "y", &[]).unwrap_err().contains("--cut"));
}

#[test]
fn text_among_numbers_is_pointed_out() {
    let (_, notes) = read("t.csv", "a,y\n1,p\n2,q\nabsent,p\n", "y", &[]).unwrap();
    assert_eq!(notes, ["\"a\" is read as categories, not numbers, because row 4 has \"absent\""]);
}

#[test]
fn rows_to_predict_are_read_by_name_with_the_training_values() {
    let (data, _) = read("t.csv", "a,b,y\n1,u,p\n2,v,q\n", "y", &[]).unwrap();
    let rows = |text: &str| Source::from_bytes("n.csv", text.as_bytes(), &[])?.rows_like(&data);
    assert_eq!(format!("{:?}", rows("b,a\nv,5\nnew,?\n").unwrap()), "[[5.0, 1.0], [NaN, NaN]]");
    assert!(rows("b,c\nv,5\n").unwrap_err().to_string().contains("has no column \"a\""));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_arff_rows_cause_a_panic(rows in "([x1?{}', %\\\\\n]|no|,no\n){0,30}") {
        if let Ok((data, _)) = read("t.arff", &format!("{ARFF}{rows}"), "class", &[]) {
            prop_assert!(data.columns.iter().all(|column| column.values.len() == data.num_rows()));
        }
    }
}
