use toolguide_rules::{UriPiece, UriTemplate};

#[test]
fn a_template_is_refused_with_a_sentence_or_read_without_loss() {
    let parts = [
        "{a}", "{+b}", "{c_1}", "/", "x", "%20", "?q=", "{", "}", "%", "é", " ", "{?d}",
    ];
    let (mut rng, mut accepted) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..5_000 {
        let chosen = Vec::from_iter((0..rng.usize(..5)).map(|_| rng.choice(parts).unwrap()));
        let template = format!("s+1://{}", chosen.concat());
        match UriTemplate::parse(&template) {
            Err(mistake) => assert!(mistake.to_string().contains("; ")),
            Ok(pieces) => {
                let written = pieces.map(|piece| match piece {
                    UriPiece::Text(text) => {
                        assert!(!text.contains(['{', '}', 'é', ' ']), "{template}");
                        text.to_owned()
                    }
                    UriPiece::Segment(name) => format!("{{{name}}}"),
                    UriPiece::Path(name) => format!("{{+{name}}}"),
                });
                assert_eq!(String::from_iter(written), template);
                assert!(!template.contains("}{") && template.matches("{a}").count() < 2);
                accepted += 1;
            }
        }
    }
    assert!(accepted > 1_000);
}
