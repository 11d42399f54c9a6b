use toolguide::mcp_resource;

#[mcp_resource(description = "Text.")]
fn nowhere() -> String {
    String::new()
}

#[mcp_resource(description = "Text.", uri = "notes://{id}")]
fn no_parameter() -> String {
    String::new()
}

#[mcp_resource(description = "Text.", uri = "notes://all")]
fn no_variable(id: u8) -> String {
    id.to_string()
}

#[mcp_resource(description = "Text.", uri = "notes/{id}")]
fn no_scheme(id: u8) -> String {
    id.to_string()
}

#[mcp_resource(description = "Text.", uri = "notes://a b")]
fn space() -> String {
    String::new()
}

#[mcp_resource(description = "Text.", uri = "notes://all{?id}")]
fn query(id: u8) -> String {
    id.to_string()
}

#[mcp_resource(description = "Text.", uri = "notes://{id}{id2}")]
fn adjacent(id: u8) -> String {
    id.to_string()
}

#[mcp_resource(description = "Text.", uri = "notes://{id}/{id}")]
fn repeated(id: u8) -> String {
    id.to_string()
}

/// Head. <<GUIDE>> Guide.
#[mcp_resource(uri = "notes://marked")]
fn marked() -> String {
    String::new()
}

#[mcp_resource(description = "Text.", uri = "notes://count")]
fn numeric() -> u8 {
    0
}

fn main() {}
