//! What the server gives, to whom, and what it leaves alone.

use std::fs;
use std::net::Ipv4Addr;

use super::Primary::{Blue, Green, Red};
use super::{Folder, Viewer, named, showing};
use crate::common::{Run, fixture, matdag};

#[test]
fn parameters_and_switches_change_one_picture_only() {
    let asset = r#"{ "version": 1, "shading_model": "unlit", "permutation_budget": 2,
      "parameters": {
        "a tint&": { "type": "float3", "default": [1, 0, 0] },
        "cold": { "type": "static_switch", "default": false }
      },
      "outputs": { "surface_color": { "op": "select", "condition": "cold", "true": [0, 0, 1], "false": "a tint&" } } }"#;
    let folder = Folder::with(&[("a.json", asset.as_bytes())]);
    let mut viewer = folder.view("a.json");
    viewer.turns(Red);
    assert_eq!(viewer.color("a+tint%26=0%2C1%2C0"), Some(Green));
    assert_eq!(viewer.color("cold=true"), Some(Blue));
    assert_eq!(viewer.color(""), Some(Red));
    for (query, cause) in [("tone=1", "no parameter"), ("cold=2", "cannot be `2`")] {
        let answer = viewer.get(&format!("/picture?{query}"));
        assert_eq!(answer.status, 400);
        assert!(String::from_utf8(answer.body).unwrap().contains(cause));
    }
    folder.view("a.json --set cold=true").turns(Blue);
}

#[test]
fn only_its_own_host_and_origin_are_answered() {
    let folder = Folder::with(&[("a.json", named("alder").as_bytes())]);
    let mut viewer = folder.view("a.json");
    viewer.shows("alder");
    assert_eq!(viewer.address.ip(), Ipv4Addr::LOCALHOST);
    let status = |path: &str, headers: &str| {
        let headers = headers.replace("PORT", &viewer.address.port().to_string());
        let headers = Vec::from_iter(headers.split_terminator("; ").map(String::from));
        viewer.send(&format!("GET {path}"), &headers).status
    };
    for own in [
        "Host: 127.0.0.1:PORT",
        "host: localhost:PORT; Sec-Fetch-Site: none",
        "Host: localhost:PORT; Origin: http://localhost:PORT; Sec-Fetch-Site: same-origin",
    ] {
        assert_eq!(status("/update", own), 200, "{own}");
    }
    for other in [
        "",
        "Host: other.example:PORT",
        "Host: localhost.other.example:PORT",
        "Host: localhost",
        "Host: 127.0.0.1:1",
        "Host: 127.0.0.1:PORT; Host: other.example",
        "Host: 127.0.0.1:PORT; Origin: http://other.example",
        "Host: 127.0.0.1:PORT; Origin: http://127.0.0.1:1",
        "Host: 127.0.0.1:PORT; Origin: null",
        "Host: 127.0.0.1:PORT; Sec-Fetch-Site: cross-site",
        "Host: 127.0.0.1:PORT; Sec-Fetch-Site: same-site",
    ] {
        for path in ["/", "/update", "/picture"] {
            assert_eq!(status(path, other), 403, "{path} with {other}");
        }
    }
    let head = viewer.get("/picture").head;
    assert!(head.contains("Cross-Origin-Resource-Policy: same-origin"));
    assert!(head.contains("X-Frame-Options: DENY") && !head.contains("Access-Control"));
}

#[test]
fn no_other_file_is_served_and_none_is_written() {
    let files = [
        ("a.json", &*showing("a.png").into_bytes()),
        ("a.png", &Red.png()),
        ("private.png", &Green.png()),
    ];
    let folder = Folder::with(&files);
    let state = || {
        let entries = fs::read_dir(folder.path("")).unwrap().map(Result::unwrap);
        let modified =
            |own: fs::DirEntry| (own.path(), own.metadata().unwrap().modified().unwrap());
        std::collections::BTreeMap::from_iter(entries.map(modified))
    };
    let before = state();
    let mut viewer = folder.view("a.json");
    viewer.turns(Red);
    assert!(viewer.get("/").body.starts_with(b"<!DOCTYPE html>"));
    let whole = folder.path("private.png").display().to_string();
    for path in ["/private.png", "/picture/../private.png", "/a.json", &whole] {
        assert_eq!(viewer.get(path).status, 404, "{path}");
    }
    assert_eq!(viewer.get("/picture?map=private.png").status, 400);
    for line in ["POST /update", "PUT /a.json", "DELETE /a.json", "OPTIONS /"] {
        assert_eq!(viewer.send(line, &[viewer.host()]).status, 405, "{line}");
    }
    assert_eq!(state(), before);
}

#[test]
fn what_no_save_can_mend_ends_the_command() {
    let cooked = fs::read(fixture("frozen/cooked-1.mdag")).unwrap();
    let folder = Folder::with(&[("a.json", named("alder").as_bytes()), ("a.mdag", &cooked)]);
    let first = folder.view("a.json");
    let taken = format!("a.json --port {}", first.address.port());
    for (line, cause) in [
        ("absent.json", "cannot read the file"),
        ("a.mdag", "a cooked material cannot"),
        (&taken, "cannot listen on port"),
    ] {
        let run = Run::of(folder.command(line).arg("--no-open"));
        assert_eq!((run.code, &*run.stdout), (Some(1), ""), "{line}");
        assert!(run.stderr.contains(cause), "{}", run.stderr);
    }
}

/// A script stands in for the browser, and notes the address that it is given.
#[cfg(unix)]
#[test]
fn the_examples_of_the_help_work_and_open_the_page() {
    let folder = Folder::with(&[]);
    let script = r#"printf '#!/bin/sh\necho "$1" > "$0.url"\n' > "$0" && chmod +x "$0""#;
    // Written by another process, since one of this one's children might inherit it while it is open.
    let mut shell = std::process::Command::new("sh");
    Run::of(shell.args(["-c", script]).arg(folder.path("browser")));

    let help = matdag(["view", "--help"]).stdout;
    let examples = help
        .lines()
        .filter_map(|x| x.strip_prefix("  matdag view "));
    let viewers = Vec::from_iter(examples.map(|line| {
        let mut command = folder.command(line);
        command.current_dir(env!("CARGO_MANIFEST_DIR"));
        let mut viewer = Viewer::start(command.env("BROWSER", folder.path("browser")));
        viewer.shows("evaluate_material");
        viewer
    }));
    let url = format!("http://{}/\n", viewers[0].address);
    let start = std::time::Instant::now();
    while fs::read_to_string(folder.path("browser.url")).ok().as_ref() != Some(&url) {
        assert!(
            start.elapsed() < super::PATIENCE,
            "no browser was given {url}"
        );
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
}
