use toolguide_rules::budget::{Fact, Receipt};

#[test]
fn a_receipt_holds_exactly_the_facts_that_were_added() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut name = || -> String {
        let letters = 0..rng.usize(1..4);
        letters
            .map(|_| rng.choice(['a', 'b', '-', '_', 'é']).unwrap())
            .collect()
    };
    for count in 0..60 {
        let tools: Vec<_> = (0..count).map(|_| name()).collect();
        let mut receipt = Receipt::default();
        receipt.add(Fact::Tool, &tools);
        receipt.add(Fact::Crate, [name(), name()]);
        receipt.add(Fact::Warns, [name()]);
        let text = receipt.to_string();
        for asked in (0..100).map(|_| name()) {
            assert_eq!(
                Fact::Tool.holds(&text, &asked),
                tools.contains(&asked),
                "{asked}: {text}"
            );
        }
    }
}
