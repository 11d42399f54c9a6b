//! The rules: each one's id, the clients that it is for, and its fix. Those that lose tools lead.

use serde::{Serialize, Serializer};

macro_rules! rules {
    ($($rule:ident $id:literal $clients:tt $problem:literal $fix:literal)*) => {
        /// What a [`Finding`](super::Finding) is about. It serializes as its id.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Rule {
            $(#[doc = $problem] $rule,)*
        }

        impl Rule {
            /// Every rule, in the order of a report.
            pub const ALL: &[Self] = &[$(Self::$rule),*];

            /// The name that `--deny` and `--allow` take.
            pub fn id(self) -> &'static str {
                match self { $(Self::$rule => $id,)* }
            }

            /// The clients that are reported to be affected. Empty when it is not about clients.
            pub fn clients(self) -> &'static [&'static str] {
                match self { $(Self::$rule => &$clients,)* }
            }

            /// What goes wrong, as a sentence.
            pub fn problem(self) -> &'static str {
                match self { $(Self::$rule => $problem,)* }
            }

            /// What to do, as a sentence.
            pub fn fix(self) -> &'static str {
                match self { $(Self::$rule => $fix,)* }
            }
        }
    };
}

rules! {
    UnknownSchemaKey "unknown-schema-key" []
        "A schema under an unknown key is not read, by clients or by this audit."
        "Put it under `inputSchema` or `outputSchema`."
    InputSchema "input-schema" ["TypeScript SDK 1.x", "TypeScript SDK 2.x", "Python SDK"]
        "The protocol requires an input schema of type `object`."
        "Serve at least `{\"type\":\"object\",\"properties\":{}}`."
    InvalidMember "invalid-member" ["TypeScript SDK 1.x", "TypeScript SDK 2.x", "Python SDK"]
        "The list is rejected when a member has a type that the protocol does not allow."
        "Send the right type. Leave out what has no value, and write an empty map as `{}`."
    InvalidOutputSchema "invalid-output-schema" ["TypeScript SDK 1.x"]
        "The list is rejected when an output schema does not compile."
        "Correct the keyword, or serve the definition that it refers to."
    Pattern "pattern" ["TypeScript SDK 1.x", "TypeScript SDK 2.x", "Python SDK", "LangChain.js", "OpenAI"]
        "A pattern that a client cannot compile fails the list, the request or every call."
        "Use only syntax that JavaScript's `u` flag and Python share, or check the value when called."
    HeaderParam "header-param" ["TypeScript SDK 2.x", "Python SDK"]
        "A tool with an invalid `x-mcp-header` is dropped."
        "Put a header's name, once, on a string, integer or boolean outside any array, union or `$ref`."
    DuplicateName "duplicate-name" []
        "Of two tools with one name, only one can be called."
        "Rename or remove one."
    SharedName "shared-name" []
        "Tools of two servers collide in a client that adds no prefix."
        "Rename one, or keep the servers apart."
    ToolName "tool-name" ["Anthropic API", "OpenAI"]
        "A request with this tool name fails."
        "Use 1 to 64 ASCII letters, digits, `_` and `-`."
    LongName "long-name" ["Cursor"]
        "A tool is dropped when its name and its server's reach 60 characters."
        "Shorten the name."
    ParamName "param-name" ["Anthropic API"]
        "A request with this property name fails."
        "Use 1 to 64 ASCII letters, digits, `_`, `.` and `-`."
    TooManyTools "too-many-tools" ["Antigravity", "VS Code"]
        "Antigravity takes 100 tools at most, and VS Code 128."
        "Merge tools, or serve a smaller edition."
    RootCombinator "root-combinator" ["Anthropic API", "OpenAI"]
        "A request fails with `oneOf`, `anyOf` or `allOf` at the root of an input schema."
        "List every property in one object, and check the combination when called."
    BooleanSchema "boolean-schema" ["Claude Code", "opencode", "TypeScript SDK 1.x"]
        "A boolean as a property's schema makes all of the server's tools vanish."
        "Write an object with a `type`."
    OutputSchema "output-schema" ["TypeScript SDK 1.x", "TypeScript SDK 2.x", "Python SDK"]
        "Before 2026-07-28, the list is rejected when an output schema is not of type `object`."
        "Put the value under a property of an object."
    ObjectWithoutProperties "object-without-properties" ["OpenAI"]
        "A request fails when an object has no `properties`."
        "Add `\"properties\": {}`."
    ArrayWithoutItems "array-without-items" ["Gemini", "VS Code"]
        "A request fails when an array has no `items`."
        "Add `items`, with the type of an element."
    TypeArray "type-array" ["Claude Desktop", "Gemini", "Antigravity"]
        "An array of types is erased or refused, so values arrive as strings or the request fails."
        "State one type. For an optional value, leave it out of `required`."
    Union "union" ["Claude Desktop"]
        "`anyOf` and `oneOf` are erased, so values arrive as strings."
        "State one type, unless the tool needs the choice or `null` differs from leaving the value out. Then keep it, and pass `--allow union`."
    Ref "ref" ["Claude Desktop", "Gemini", "Zed"]
        "`$ref` is erased or refused, or the tool is left out."
        "Write the definition in place."
    UntypedParam "untyped-param" ["Claude Code"]
        "A property with no type gets `8` as `\"8\"`."
        "Add a `type`."
    NonStringEnum "non-string-enum" ["Gemini"]
        "A request fails when an `enum` holds anything but strings."
        "Use strings, or `minimum` and `maximum`."
    AdditionalProperties "additional-properties" ["Gemini"]
        "Gemini's older API refuses `additionalProperties`."
        "Leave the keyword out, and check the keys when called."
    ClosedArguments "closed-arguments" ["Gemini CLI", "n8n"]
        "These clients add arguments of their own, which a strict server refuses."
        "Ignore `wait_for_previous` and `toolCallId` when called."
    SchemaDialect "schema-dialect" ["VS Code"]
        "A tool whose `$schema` is 2020-12 has been left out."
        "Remove `$schema`; that dialect is the default."
    UnknownFormat "unknown-format" ["opencode"]
        "An unknown `format` floods the terminal with warnings."
        "Remove it, and state bounds with `minimum` and `maximum`."
    LargeSchema "large-schema" ["Codex"]
        "An input schema over about 5,000 bytes silently loses its descriptions."
        "Shorten the descriptions, drop unused definitions, or split the tool."
    DescriptionCut "description-cut" ["Claude Code"]
        "A description is silently cut after 2,048 characters."
        "Move the rest to a guide."
    Marker "marker" []
        "A guide marker, or something close to one, is served as text."
        "Split the description at exactly one `<<GUIDE>>` before serving it."
    LongHead "long-head" []
        "A long description is paid for in every conversation, used or not."
        "Keep what prevents a misreading, and move the rest to a guide."
    LongParam "long-param" []
        "A long parameter description is paid for in every conversation, used or not."
        "Keep what a correct call needs, and move the rest to a guide."
    IssueNumber "issue-number" []
        "A model cannot look an issue up."
        "State the behaviour, and leave the number to the commit."
    ChangeNotice "change-notice" []
        "A model never saw the earlier version."
        "Say what the tool does today, and leave the history to the changelog."
    RepeatedSentence "repeated-sentence" []
        "A sentence in several tools is paid for each time."
        "Say it once, in a topic or in the server's instructions."
}

impl Serialize for Rule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.id())
    }
}
