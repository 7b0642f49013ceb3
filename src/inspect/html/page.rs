//! Putting the markup, the style, the script and the data into one file.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;

/// Who feeds a [live page](super::live_page). `docs/inspection.md` has the messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Host {
    /// The HTTP server that the page came from.
    Server,
    /// The document that holds the page in a frame.
    Parent,
}

macro_rules! modules {
    ($($name:literal)*) => {
        &[$((concat!("page/", $name, ".js"), include_str!(concat!("script/", $name, ".js")))),*]
    };
}

const MODULES: &[(&str, &str)] = modules!(
    "camera" "cards" "code-panes" "details" "dom" "draw" "folding" "graph-view" "host" "layout"
    "list-panes" "main" "minimap" "model" "numbers" "panels" "parameters" "picture" "problems"
    "search" "selection" "side" "text-pane" "variants" "wrap"
);

const STYLE: &str = concat!(
    include_str!("style/page.css"),
    include_str!("style/graph.css"),
    include_str!("style/panes.css"),
);

pub(super) fn offline(update: &str) -> String {
    // Only `<` can end a script element, and in JSON it occurs only within strings.
    assemble("none", "'none'", &update.replace('<', "\\u003c"))
}

pub(super) fn live(host: Host) -> String {
    match host {
        Host::Server => assemble("server", "'self'", "null"),
        Host::Parent => assemble("parent", "'none'", "null"),
    }
}

/// The modules travel in an import map, so they stay modules and need no bundler.
fn assemble(host: &str, connect: &str, data: &str) -> String {
    let url = |&(name, text): &(&'static str, &str)| {
        let text = BASE64_STANDARD.encode(format!("{text}//# sourceURL={name}\n"));
        (name, format!("data:text/javascript;base64,{text}"))
    };
    let imports: BTreeMap<_, _> = MODULES.iter().map(url).collect();
    format!(
        include_str!("page.html"),
        host = host,
        connect = connect,
        style = STYLE,
        modules = json!({ "imports": imports }),
        data = data,
    )
}
