use toolguide::mcp_prompt;

#[mcp_prompt]
fn undescribed() -> String {
    String::new()
}

/// Head. <<GUIDE>> Guide.
#[mcp_prompt]
fn marked(/** Head. <<guide>> Guide. */ text: String) -> String {
    text
}

#[mcp_prompt(description = concat!("Head. <<GUIDE>>", " Guide."), name = "two words")]
fn computed() -> String {
    String::new()
}

#[mcp_prompt(description = "Text.", read_only)]
fn annotated() -> String {
    String::new()
}

#[mcp_prompt(description = "Text.")]
async fn numeric() -> u8 {
    0
}

struct Db;

impl Db {
    #[mcp_prompt(description = "Text.")]
    fn forgotten(&self) -> String {
        String::new()
    }
}

fn main() {}
