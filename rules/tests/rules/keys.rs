//! The rules for `confirm`, `scopes` and `answer_limit`.

use toolguide_rules::{Mistake, Piece, Question, check_answer_limit, check_question, check_scope};

#[test]
fn a_question_names_only_parameters() {
    let check = |template| check_question(template, Some(&["id", "a.b"]));
    assert_eq!(check("Delete {id} of {a.b}, {{all}} of it?"), Ok(()));
    assert_eq!(check("Delete {di}?"), Err(Mistake::NotAParameter("di")));
    assert_eq!(check(" "), Err(Mistake::Blank));
    for stray in ["{", "}", "{}", "{id", "{id:?}", "{ id }", "{i{d}"] {
        assert_eq!(check(stray), Err(Mistake::StrayBrace(stray)));
    }
}

#[test]
fn the_pieces_of_a_question_write_it_again() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut parsed = 0;
    for _ in 0..5_000 {
        let parts = ["{", "}", "{{", "}}", "{id}", "é", " ", "x"];
        let template: String = (0..rng.usize(..6))
            .map(|_| rng.choice(parts).unwrap())
            .collect();
        let Ok(question) = Question::parse(&template) else {
            continue;
        };
        let written = question.map(|piece| match piece {
            Piece::Text(text) => text.replace('{', "{{").replace('}', "}}"),
            Piece::Name(name) => format!("{{{name}}}"),
        });
        assert_eq!(written.collect::<String>(), template);
        parsed += 1;
    }
    assert!(parsed > 1_000);
}

#[test]
fn a_scope_is_one_token_of_rfc_6750() {
    for scope in ["tasks:write", "https://example.com/auth#all", "!~"] {
        assert_eq!(check_scope(scope), Ok(()));
    }
    for scope in ["", "a b", "a\"", "a\\", "é", "a\n", "\x7f"] {
        assert_eq!(check_scope(scope), Err(Mistake::Scope(scope)));
    }
}

#[test]
fn an_answer_limit_is_at_least_two_kibibytes() {
    assert_eq!(check_answer_limit(2_048), Ok(()));
    assert_eq!(
        check_answer_limit(2_047),
        Err(Mistake::SmallAnswerLimit(2_047))
    );
}
