use toolguide_rules::*;

#[test]
fn a_marker_splits_and_trims() {
    let split = Description::parse("\u{3000} Head.\n<<GUIDE>>\u{a0}Guide. \n").unwrap();
    assert_eq!((split.head(), split.guide()), ("Head.", Some("Guide.")));
}

#[test]
fn text_without_a_marker_is_kept_whole() {
    for text in [
        " spaced ",
        "Vec<Vec<Guide>>",
        "<guide>",
        "A GUIDE to x << 2",
    ] {
        let whole = Description::parse(text).unwrap();
        assert_eq!((whole.head(), whole.guide()), (text, None));
    }
}

#[test]
fn near_misses_are_quoted() {
    let misses = [
        "<<guide>>",
        "<< GUIDE >>",
        "<<GUIDE>",
        "<GUIDE>>",
        "<<GUIDES>>",
        "<GUIDE>",
        "GUIDE>>",
        "<<<GUIDE>>>",
        "<<GUIDE>>>",
        "<<<GUIDE>>",
        "<<\u{a0}Guide",
    ];
    for miss in misses {
        for text in [format!("é {miss} é"), format!("a <<GUIDE>> b {miss}")] {
            assert_eq!(Description::parse(&text), Err(Mistake::NearMiss(miss)));
        }
    }
}

#[test]
fn names_follow_the_strictest_client() {
    assert_eq!(check_tool_name(&"a".repeat(64)), Ok(()));
    assert_eq!(
        check_tool_name(&"a".repeat(65)),
        Err(Mistake::NameLength(65))
    );
    assert_eq!(check_tool_name(""), Err(Mistake::NameLength(0)));
    assert_eq!(
        check_tool_name("Get_Tool_Guide"),
        Err(Mistake::ReservedName)
    );
    assert!(check_tool_name("a.b").is_err() && check_tool_name("é").is_err());
    assert_eq!(check_param_name("a.b-c_1"), Ok(()));
}

#[test]
fn a_phrase_may_be_wrapped_across_lines() {
    let review = Review::new(
        "Waits under\n  1 s are left out. <<GUIDE>> Over 2 s.",
        &[],
        false,
    );
    assert_eq!(review.phrase("under 1 s"), Ok(()));
    assert!(review.phrase("under1 s").is_err() && review.phrase("Over 2 s").is_err());
}

#[test]
fn a_long_phrase_is_shortened_in_its_message() {
    let message = Mistake::HeadDoesNotSay(&"𝄞\x1b".repeat(500)).to_string();
    assert!(
        message.contains("…`") && !message.contains('\x1b'),
        "{message}"
    );
}

fn random_text(rng: &mut fastrand::Rng) -> String {
    let pieces = [
        MARKER, MARKER, "<", ">", "GUIDE", "guide", " ", " ", "\n", "\u{2003}", "é", "𝄞", "word",
        "word", ".",
    ];
    (0..rng.usize(..9))
        .map(|_| rng.choice(pieces).unwrap())
        .collect()
}

#[test]
fn splitting_loses_no_text_and_leaves_no_marker() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut splits = 0;
    for _ in 0..50_000 {
        let text = random_text(&mut rng);
        assert_eq!(chars(&text), text.chars().count());
        let Ok(description) = Description::parse(&text) else {
            continue;
        };
        let expected = match text.split_once(MARKER) {
            Some((head, guide)) => (head.trim(), Some(guide.trim())),
            None => (&*text, None),
        };
        assert_eq!((description.head(), description.guide()), expected);
        for side in [Some(description.head()), description.guide()]
            .into_iter()
            .flatten()
        {
            assert!(
                !side.trim().is_empty() && !side.contains(MARKER),
                "{text:?}"
            );
            assert_eq!(check_unsplit(side), Ok(()), "{text:?}");
        }
        splits += usize::from(description.guide().is_some());
    }
    assert!(splits > 1_000);
}

#[test]
fn a_review_measures_the_guide_that_is_served() {
    let mut rng = fastrand::Rng::with_seed(2);
    let tail = |text: &str| Some(Description::parse(text).ok()?.guide()?.to_owned());
    for _ in 0..20_000 {
        let [description, a, b] = [(); 3].map(|()| random_text(&mut rng));
        let params = [("a", &*a), ("bé", &*b)];
        let guide = Guide {
            text: tail(&description).unwrap_or_default(),
            params: params
                .iter()
                .filter_map(|(name, doc)| Some((name.to_string(), tail(doc)?)))
                .collect(),
            result: Vec::new(),
        };
        let review = Review::new(&description, &params, false);
        assert_eq!(review.guide_chars(), chars(&guide.to_string()));
    }
}
