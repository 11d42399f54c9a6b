use toolguide_rules::{PlainCopy, copy_len, plain};

#[test]
fn a_constant_is_made_plain_just_as_any_other_text_is() {
    assert_eq!(plain!("\u{feff}a\r\nb\rc\r\n"), "a\nb\rc\n");

    const LEN: usize = 12;
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..2_000 {
        let mut text = String::new();
        while text.len() < LEN - 2 {
            text.push(rng.choice(['\r', '\n', '\u{feff}', 'é', 'a']).unwrap());
        }
        text += &"a".repeat(LEN - text.len());
        let made = match copy_len(&text) {
            0 => PlainCopy::<0>::new(&text).or(&text).to_owned(),
            _ => PlainCopy::<LEN>::new(&text).or(&text).to_owned(),
        };
        assert_eq!(made, plain(&text), "{text:?}");
    }
}
