use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::*;
use crate::decode::scalar::Scalar;

fields! {
    struct Sample<'a> {
        id: Scalar<'a>,
        name: Text<'a> = "a/name" | "alias",
        inner: Optional<Sample<'a>>,
        items: List<Item<'a, Sample<'a>>>,
    }
}

fn name_in(text: impl AsRef<[u8]>) -> String {
    let sample = read::<Sample>(text.as_ref());
    sample.map_or_else(|unreadable| unreadable.cause, |it| it.name.to_string())
}

#[test]
fn nothing_in_a_skipped_field_costs_the_record() {
    let deep = "[".repeat(100_000) + &"]".repeat(100_000);
    let skipped: [&[u8]; 7] = [
        br#""cut inside an emoji \ud83d""#,
        br#"{"\ude00":["\ud83d..."]}"#,
        b"\"Jos\xe9\"",
        b"[NaN, -Infinity]",
        b"1e999",
        b"123456789012345678901234567890",
        deep.as_bytes(),
    ];
    for value in skipped {
        let text = [br#"{"a":"#, value, br#","b":"#, value, br#","alias":"Zo\u00eb"}"#].concat();
        assert_eq!(name_in(&text), "Zoë");
        let text = [br#"{"a":"#, value, r#","alias":"Zoë"}"#.as_bytes()].concat();
        assert_eq!(name_in(&text), "Zoë");
    }
}

#[test]
fn a_name_is_known_however_it_is_escaped_and_refused_if_damaged() {
    assert_eq!(name_in(r#"{"a\/name":"x"}"#), "x");
    assert_eq!(name_in(r#"{"\u0061lias":"x"}"#), "x");
    assert_eq!(name_in(r#"{"a\\/name":"x"}"#), "");
    assert_eq!(name_in(b"{\"al\xffas\":\"x\"}"), "it is not valid JSON, at byte 9");
}

#[test]
fn a_refusal_names_the_byte_even_after_an_awkward_value() {
    assert_eq!(name_in(r#"{"a":"\ud83d","b":x}"#), "it is not valid JSON, at byte 19");
    assert_eq!(name_in(r#"{"a":"\ud83d...", "b":[1"#), "the JSON is cut short");
    assert_eq!(name_in(r#"{"a":["\ud83d...", 1"#), "the JSON is cut short");
    assert_eq!(name_in(b"{\"alias\":\"Jos\xe9\"}"), "it is not valid JSON, at byte 14");
    assert_eq!(
        name_in(r#"{"alias":"x","a/name":"y"}"#),
        "a field is repeated or has the wrong shape, at byte 23"
    );
}

#[test]
fn nesting_and_lists_have_limits() {
    let nested = |depth| r#"{"alias":"x","inner":"#.repeat(depth) + "0" + &"}".repeat(depth);
    assert_eq!(name_in(nested(MAX_NESTING)), "x");
    assert_eq!(name_in(nested(MAX_NESTING + 1)), "it is nested deeper than the limit of 128");
    let list = |length: usize| format!(r#"{{"alias":"x","items":[0{}]}}"#, ",0".repeat(length - 1));
    assert_eq!(name_in(list(MAX_LIST_ITEMS)), "x");
    assert_eq!(name_in(list(MAX_LIST_ITEMS + 1)), "an array is over the limit of 1000000 items");
}

#[test]
fn a_bad_item_costs_only_itself_and_few_are_read_ahead() {
    let (good, bad) = (r#"{"id":7}"#, r#"{"inner":{"id":1,"id":2}}"#);
    let texts = [good, bad, "3"].repeat(MAX_READ_AHEAD);
    let list = format!("[ {} ]", texts.join(" ,\n"));
    let items = read::<List<Item<Sample>>>(list.as_bytes()).unwrap().unwrap();
    assert!(items.iter().map(|it| it.text).eq(texts.iter().map(|it| it.as_bytes())));
    for item in &items {
        let id = item.with_record(|it| it.id.integer()).ok();
        assert_eq!(id, (item.text == good.as_bytes()).then_some(Some(7)));
    }
    assert_eq!(items.iter().filter(|it| it.read_ahead.is_some()).count(), MAX_READ_AHEAD / 2);

    let large = format!(r#"{{"alias":"{}"}}"#, "x".repeat(READ_AHEAD_BYTES));
    let list = format!("[{large},{large}]");
    let items = read::<List<Item<Sample>>>(list.as_bytes()).unwrap().unwrap();
    assert!(items.iter().map(|it| it.read_ahead.is_some()).eq([true, false]));
}

#[test]
fn an_id_keeps_all_its_digits_and_is_never_an_endless_number() {
    let id = |text: &'static str| read::<Scalar>(text.as_bytes()).unwrap();
    assert_eq!(id("9223372036854775807"), Scalar::Integer(i64::MAX));
    assert_eq!(id("18446744073709551617"), Scalar::Text("18446744073709551617".into()));
    assert_eq!(id("4711.0"), Scalar::Integer(4711));
    assert_eq!(["NaN", "-Infinity", "1e999"].map(id), [const { Scalar::Unusable }; 3]);
}

fn values() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        r#"[ -~é😀\n]{0,40}"#.prop_map(Value::from),
    ];
    leaf.prop_recursive(3, 20, 4, |inner| {
        let pairs = prop::collection::vec(("[a-c\"\\\\/]{0,3}", inner.clone()), 0..4);
        prop_oneof![
            prop::collection::vec(inner, 0..4).prop_map(Value::from),
            pairs.prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 1000, ..Default::default() })]

    #[test]
    fn a_record_reads_as_serde_json_wrote_it_and_no_part_of_one_passes(
        name in values(), other in values(), is_indented: bool, cut: prop::sample::Index,
    ) {
        let record = json!({"a": other, "a/name": name, "b": other, "id": 7});
        let text = if is_indented { format!("{record:#}") } else { record.to_string() };
        let sample = read::<Sample>(text.as_bytes()).unwrap();
        let expected = match &name {
            Value::String(text) => text.clone(),
            Value::Number(number) => number.to_string(),
            _ => String::new(),
        };
        prop_assert_eq!((sample.name.as_str(), sample.id.integer()), (&*expected, Some(7)));
        prop_assert_eq!(name_in(&text.as_bytes()[..cut.index(text.len())]), "the JSON is cut short");
    }
}
