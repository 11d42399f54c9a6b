//! `toolguide ui` and `--format html`. The page itself is tested in a browser, by `tests/page/run`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Child;

use serde_json::{Value, json};

use crate::support::{Folder, column, pipe, run};

const MANIFEST: &str = r#"[{"name": "ping"}]"#;

struct Ui {
    process: Child,
    address: String,
    _folder: Folder,
}

impl Ui {
    fn start() -> Self {
        let folder = Folder::new().with("tools.json", MANIFEST);
        let mut process = folder.command("ui").spawn().unwrap();
        let mut url = String::new();
        BufReader::new(process.stdout.as_mut().unwrap())
            .read_line(&mut url)
            .unwrap();
        let address = url.split('/').nth(2).unwrap().to_owned();
        Self {
            process,
            address,
            _folder: folder,
        }
    }

    /// The status and the whole text of the answer to a request.
    fn send(&self, head: &str, body: &str) -> (u16, String) {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        let request = format!("{head}\r\nConnection: close\r\n\r\n{body}");
        stream.write_all(request.as_bytes()).unwrap();
        let mut answer = String::new();
        stream.read_to_string(&mut answer).unwrap();
        (answer[9..12].parse().unwrap(), answer)
    }

    fn post(&self, path: &str, fields: &[(&str, &str)]) -> (u16, Value) {
        let field = |(name, content): &(&str, &str)| {
            format!("--b\r\nContent-Disposition: form-data; name=\"{name}\"\r\n\r\n{content}\r\n")
        };
        let body = fields.iter().map(field).collect::<String>() + "--b--\r\n";
        let (status, answer) = self.send(&self.form_head(path, body.len()), &body);
        let (_, json) = answer.split_once("\r\n\r\n").unwrap();
        (status, serde_json::from_str(json).unwrap())
    }

    fn form_head(&self, path: &str, length: usize) -> String {
        format!(
            "POST {path} HTTP/1.1\r\nHost: {0}\r\nOrigin: http://{0}\r\n\
             Content-Type: multipart/form-data; boundary=b\r\nContent-Length: {length}",
            self.address
        )
    }
}

impl Drop for Ui {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

#[test]
fn the_page_answers_only_on_loopback_and_to_itself() {
    let ui = Ui::start();
    assert!(ui.address.starts_with("127.0.0.1:"));
    let own = &ui.address;
    for (headers, status) in [
        (format!("Host: {own}"), 200),
        (
            "Host: localhost:9\r\nOrigin: http://localhost:9".into(),
            200,
        ),
        ("Host: other.example".into(), 403),
        ("Host: 127.0.0.1.other.example".into(), 403),
        ("Accept: */*".into(), 403),
        (format!("Host: {own}\r\nOrigin: https://other.example"), 403),
        (format!("Host: {own}\r\nOrigin: http://127.0.0.1:9"), 403),
        (format!("Host: {own}\r\nOrigin: null"), 403),
    ] {
        assert_eq!(
            ui.send(&format!("GET / HTTP/1.1\r\n{headers}"), "").0,
            status,
            "{headers}"
        );
        let (posted, _) = ui.send(&format!("POST /audit HTTP/1.1\r\n{headers}"), "");
        assert_eq!(posted == 403, status == 403, "{headers}");
    }
    let (_, page) = ui.send(&format!("GET / HTTP/1.1\r\nHost: {own}"), "");
    assert!(page.contains("frame-ancestors 'none'") && page.contains("default-src 'none'"));
}

#[test]
fn the_forms_give_the_reports_of_the_commands() {
    let ui = Ui::start();
    let mut printed = pipe(MANIFEST, "audit - --format json").json();
    printed["origin"]["source"].take();
    let (_, view) = ui.post("/audit", &[("manifest", MANIFEST)]);
    assert_eq!(view["report"], printed);

    let mut fields = vec![("old", MANIFEST), ("new", r#"[{"name": "pong"}]"#)];
    assert_eq!(ui.post("/diff", &fields).1["fails"], true);
    fields.push(("lockstep", "on"));
    assert_eq!(ui.post("/diff", &fields).1["fails"], false);
}

#[test]
fn a_path_or_a_url_is_read_as_content_and_a_configuration_is_refused() {
    let ui = Ui::start();
    let config = r#"{"mcpServers": {"a": {"command": "x", "env": {"KEY": "hunter2"}}}}"#;
    for content in ["tools.json", &format!("http://{}/", ui.address), config] {
        let (status, answer) = ui.post("/diff", &[("old", MANIFEST), ("new", content)]);
        assert_eq!(
            (status, column(&answer["faults"], "field")),
            (422, vec!["new"])
        );
        assert!(!answer.to_string().contains("hunter2"));
    }
    let request = format!("GET /tools.json HTTP/1.1\r\nHost: {}", ui.address);
    assert_eq!(ui.send(&request, "").0, 404);
}

#[test]
fn an_oversized_form_is_refused_before_it_is_read() {
    let ui = Ui::start();
    let (status, answer) = ui.send(&ui.form_head("/audit", 1 << 30), "");
    assert_eq!(status, 413);
    assert!(answer.contains("64 MiB"));
}

#[test]
fn a_port_in_use_is_an_error_that_names_the_fix() {
    let ui = Ui::start();
    let second = run(&format!(
        "ui --port {}",
        ui.address.rsplit(':').next().unwrap()
    ));
    assert_eq!(second.code, Some(2));
    assert!(second.stderr.contains("leave out --port"));
}

#[test]
fn an_html_report_holds_its_data_as_text_and_refers_to_nothing() {
    let name = "</script><!--<script>{view}\u{1b}\u{9b}";
    let folder = Folder::new()
        .with("a", json!([{"name": name}]).to_string())
        .with("b", MANIFEST);
    for (line, place) in [
        ("audit a", "/report/tools/0/name"),
        ("diff a b", "/sections/0/entries/0/places/0"),
    ] {
        let html = folder.run(&format!("{line} --format html")).stdout;
        let (_, data) = html.split_once(r#"id="view">"#).unwrap();
        let view: Value = serde_json::from_str(data.split('<').next().unwrap()).unwrap();
        assert_eq!(view.pointer(place).unwrap(), name);
        assert!(!html.contains("://") && !html.contains(['\u{1b}', '\u{9b}']));
    }
}

#[test]
fn every_saved_report_names_its_sources_and_servers() {
    let served = |version| {
        json!({"serverInfo": {"name": "jobs", "version": version}, "tools": [{"name": "a"}]})
            .to_string()
    };
    let folder = Folder::new().with("a", served("1")).with("b", served("2"));
    let [a, b] = [("a", "jobs 1"), ("b", "jobs 2")]
        .map(|(source, server)| json!({"source": source, "server": server}));
    assert_eq!(folder.run("audit a --format json").json()["origin"], a);
    assert_eq!(
        folder.run("diff a b --format json").json()["origin"],
        json!({"old": a, "new": b})
    );
    folder
        .run("audit a --format markdown")
        .says("- Of: `jobs 1` from `a`\n- Made: ");
    folder
        .run("diff a b --format markdown")
        .says("- Old: `jobs 1` from `a`\n- New: `jobs 2` from `b`\n- Made: ");
}
