use fastrand::Rng;
use serde_json::{Value, json};

fn text(schema: &Value) -> String {
    super::signature(schema.as_object().unwrap())
}

#[test]
fn parameters_read_like_typescript() {
    let schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "listArguments",
        "type": "object",
        "properties": {
            "repo": { "type": "string", "title": "Repo", "description": "Its name." },
            "state": { "type": "string", "enum": ["open", "won't fix"] },
            "limit": { "type": "integer", "minimum": 1, "default": 20 },
            "ids": { "type": "array", "items": { "type": ["string", "null"] }, "maxItems": 3 },
            "a b": { "type": "object", "additionalProperties": { "pattern": r"^\d$" } },
            "at": { "prefixItems": [{ "type": "number" }, true], "items": false },
        },
        "required": ["repo", "other"],
        "additionalProperties": false,
    });
    assert_eq!(
        text(&schema),
        "{repo: string /* Its name. */, state?: 'open'|\"won't fix\", \
         limit?: integer(minimum 1) = 20, ids?: (string|null)[](maxItems 3), \
         'a b'?: {[key: string]: any(pattern /^\\d$/)}, at?: [number, any], other: any}"
    );
}

#[test]
fn a_definition_is_shown_once_and_only_if_it_is_used() {
    let node = json!({ "$ref": "#/$defs/Node" });
    let schema = json!({
        "properties": { "a": node, "b": { "$ref": "#/definitions/Node" }, "c": { "$ref": "x.json" } },
        "$defs": { "Node": { "properties": { "next": node } }, "Unused": { "type": "null" } },
        "definitions": { "Node": { "type": "boolean" } },
    });
    assert_eq!(
        text(&schema),
        "{a?: Node, b?: Node2, c?: any($ref 'x.json')}; type Node = {next?: Node}; \
         type Node2 = boolean"
    );
}

#[test]
fn a_doc_cannot_end_its_own_comment() {
    let schema = json!({ "properties": { "glob": { "description": "Such as **/*.rs\nor *.md" } } });
    assert_eq!(
        text(&schema),
        "{glob?: any // Such as **/*.rs\n // or *.md\n}"
    );
}

#[test]
fn a_malformed_keyword_is_shown_as_it_is() {
    let schema = json!({ "type": "object", "properties": [], "required": true });
    assert_eq!(text(&schema), "{}(properties [], required true)");
}

/// Makes a schema, and notes the text that each of its facts must give.
struct Generator {
    rng: Rng,
    facts: Vec<String>,
    definitions: Vec<(String, Value)>,
    serial: u32,
}

impl Generator {
    /// A number that occurs once, so that no fact can stand in for another.
    fn unique(&mut self) -> u32 {
        self.serial += 1;
        10_000 + self.serial
    }

    fn word(&mut self, fact: impl Fn(&str) -> String) -> String {
        let word = format!("w{}", self.unique());
        self.facts.push(fact(&word));
        word
    }

    fn several(&mut self, depth: u32) -> Value {
        (0..self.rng.u8(1..4)).map(|_| self.schema(depth)).collect()
    }

    fn bounded(&mut self, name: &str, bounds: [&str; 2]) -> Value {
        let [low, high] = [self.unique(), self.unique()];
        let [min, max] = bounds;
        self.facts
            .push(format!("{name}({min} {low}, {max} {high})"));
        json!({ "type": name, min: low, max: high })
    }

    fn object(&mut self, depth: u32) -> Value {
        let mut schema = json!({ "type": "object", "required": [] });
        for _ in 0..self.rng.u8(1..4) {
            let required = self.rng.bool();
            let name = self.word(|name| format!("{name}{}: ", if required { "" } else { "?" }));
            schema["properties"][&name] = self.schema(depth);
            let names = schema["required"].as_array_mut().unwrap();
            names.extend(required.then(|| name.into()));
        }
        if self.rng.u8(..4) == 0 {
            schema["additionalProperties"] = self.schema(depth);
        }
        schema
    }

    fn schema(&mut self, depth: u32) -> Value {
        let inner = depth.saturating_sub(1);
        let mut schema = match self.rng.u8(..if depth == 0 { 5 } else { 12 }) {
            0 => self.bounded("integer", ["minimum", "maximum"]),
            1 => self.bounded("number", ["exclusiveMinimum", "exclusiveMaximum"]),
            2 => self.bounded("string", ["minLength", "maxLength"]),
            3 => json!({ "enum": ([0; 3].map(|_| self.word(|word| format!("'{word}'")))) }),
            4 => json!({ "type": "string", "const": self.word(|word| format!("'{word}'")) }),
            5 => {
                let most = self.unique();
                self.facts.push(format!("[](maxItems {most})"));
                json!({ "type": "array", "items": self.schema(inner), "maxItems": most })
            }
            6 => json!({ "prefixItems": self.several(inner), "items": self.schema(inner) }),
            7 => json!({ ["anyOf", "oneOf", "allOf"][self.rng.usize(..3)]: self.several(inner) }),
            8 => json!({ ["not", "contains", "then"][self.rng.usize(..3)]: self.schema(inner) }),
            9 => {
                let name = self.word(|name| format!("type {name} = "));
                let definition = self.schema(inner);
                self.definitions.push((name.clone(), definition));
                json!({ "$ref": format!("#/$defs/{name}") })
            }
            _ => self.object(inner),
        };
        if self.rng.bool() {
            let ending = ["", " \"quoted\"", " **/*", " 说明\\"][self.rng.usize(..4)];
            schema["description"] = (self.word(|word| format!("{word}{ending}")) + ending).into();
        }
        if self.rng.u8(..3) == 0 {
            schema["default"] = self.word(|word| format!(" = '{word}'")).into();
        }
        schema
    }
}

#[test]
fn no_name_type_doc_enum_default_or_bound_is_lost() {
    for seed in 0..500 {
        let mut generator = Generator {
            rng: Rng::with_seed(seed),
            facts: Vec::new(),
            definitions: Vec::new(),
            serial: 0,
        };
        let mut schema = generator.object(3);
        schema["$defs"] = generator.definitions.into_iter().collect();
        let text = text(&schema);
        for fact in generator.facts {
            assert!(text.contains(&fact), "{fact} of {schema} is not in {text}");
        }
    }
}
