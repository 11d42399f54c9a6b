//! Tools whose names and text differ from one to the next, and are the same on every run.

use fastrand::Rng;

const HEAD_CHARS: usize = 175;
const DESCRIPTION_CHARS: usize = 900;

const SENTENCES: &str = include_str!("sentences.txt");
const VERBS: [(&str, &str); 12] = [
    (
        "list",
        "Lists the {domain} {noun}s of one {target}, newest first.",
    ),
    (
        "search",
        "Searches a {target} for {domain} {noun}s by {field}.",
    ),
    (
        "count",
        "Counts {domain} {noun}s in a {target}, grouped by {field}.",
    ),
    (
        "export",
        "Exports the {domain} {noun}s of a {target} as rows.",
    ),
    (
        "compare",
        "Compares this week's {domain} {noun}s with last week's.",
    ),
    (
        "summarize",
        "Summarizes how {domain} {noun}s have changed over time.",
    ),
    (
        "validate",
        "Checks {domain} {noun}s against the rules of their {target}.",
    ),
    (
        "archive",
        "Moves finished {domain} {noun}s out of the active {target}.",
    ),
    (
        "restore",
        "Brings back {domain} {noun}s that were removed by mistake.",
    ),
    ("rank", "Ranks {domain} {noun}s by how often they are used."),
    (
        "trace",
        "Follows {domain} {noun}s back to the {other} that caused them.",
    ),
    (
        "sync",
        "Updates {domain} {noun}s from their source of record.",
    ),
];
const DOMAINS: &str = "billing shipping payroll network storage support security marketing \
    inventory database identity compliance analytics hiring travel warehouse catalog payment \
    release search email calendar fleet clinic library insurance lending energy retail media \
    training legal vendor mobile backup cluster gateway survey donation booking factory audit";
const NOUNS: &str = "invoice ticket alert report account order record session request contract \
    message comment document schedule incident snapshot credential shipment refund quota rule \
    template webhook metric dashboard job task review approval budget forecast subscription \
    device license certificate route label event export transfer claim lead campaign asset";
const TARGETS: &str = "project workspace tenant team region site organization environment";
const FIELDS: &str = "owner status priority title category reference source location";
const FLAGS: &str = "archived closed hidden expired pending shared";

pub struct Tool {
    pub name: String,
    pub head: String,
    pub guide: String,
    /// The names of the `String`, `Option<String>` and `Option<bool>` parameters.
    pub target: String,
    pub filter: String,
    pub flag: String,
    /// Of the target, the filter, `limit`, the flag and `detail`.
    pub docs: [String; 5],
}

pub fn tools(count: usize) -> Vec<Tool> {
    let mut subjects = Vec::new();
    for domain in DOMAINS.split(' ') {
        for noun in NOUNS.split(' ') {
            subjects.extend(VERBS.map(|verb| (verb, domain, noun)));
        }
    }
    let mut rng = Rng::with_seed(7);
    rng.shuffle(&mut subjects);
    let tool = |index| {
        let ((verb, opening), domain, noun) = subjects[index % subjects.len()];
        let name = match index / subjects.len() {
            0 => format!("{verb}_{domain}_{noun}s"),
            lap => format!("{verb}_{domain}_{noun}s_v{lap}"),
        };
        tool(&mut rng, name, opening, domain, noun)
    };
    (0..count).map(tool).collect()
}

fn tool(rng: &mut Rng, name: String, opening: &str, domain: &str, noun: &str) -> Tool {
    let [target, filter, flag] = [TARGETS, FIELDS, FLAGS].map(|words| pick(rng, words));
    let mut sentences: Vec<_> = SENTENCES.lines().collect();
    rng.shuffle(&mut sentences);
    let mut fill = |sentence: &str| {
        sentence
            .replace("{domain}", domain)
            .replace("{noun}", noun)
            .replace("{target}", target)
            .replace("{other}", pick(rng, NOUNS))
            .replace("{field}", pick(rng, FIELDS))
            .replace("{role}", pick(rng, "manager reviewer maintainer billing"))
            .replace("{unit}", pick(rng, "second minute hour"))
            .replace("{n}", &rng.u8(2..90).to_string())
    };
    let (mut head, mut guide) = (fill(opening), fill(sentences[0]));
    let docs = [
        "Name of the {target} that holds the {noun}s.",
        &format!("Only {{noun}}s with this {filter}."),
        "Most {noun}s to return.",
        &format!("Whether to include {flag} {{noun}}s."),
        "How much to say about each {noun}.",
    ]
    .map(&mut fill);
    // A sentence is added while that brings the text nearer to its length.
    let fits = |so_far: usize, next: &str, length| so_far + next.len() / 2 < length;
    let mut rest = sentences[1..].iter().map(|next| fill(next)).peekable();
    while let Some(next) = rest.next_if(|next| fits(head.len(), next, HEAD_CHARS)) {
        head = format!("{head} {next}");
    }
    while let Some(next) =
        rest.next_if(|next| fits(head.len() + guide.len(), next, DESCRIPTION_CHARS))
    {
        guide = format!("{guide} {next}");
    }
    Tool {
        name,
        head,
        guide,
        target: target.into(),
        filter: filter.into(),
        flag: format!("include_{flag}"),
        docs,
    }
}

fn pick(rng: &mut Rng, words: &'static str) -> &'static str {
    let words: Vec<_> = words.split(' ').collect();
    words[rng.usize(..words.len())]
}
