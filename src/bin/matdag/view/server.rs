//! Answers the page. No path of a request ever reaches the file system.

use std::io::{self, Cursor, Write};
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::thread;

use matdag::inspect::{Host, live_page};
use matdag::{Code, Diagnostic};
use tiny_http::{Header, Method, Request, Server};

use super::latest::Latest;

type Response = tiny_http::Response<Cursor<Vec<u8>>>;

const TEXT: &str = "text/plain; charset=utf-8";

/// Listens on the loopback interface until the process ends. Port 0 is any that is free.
pub fn start(port: u16, latest: Arc<Latest>) -> Result<SocketAddr, Diagnostic> {
    let server = Server::http((Ipv4Addr::LOCALHOST, port)).map_err(|cause| {
        Diagnostic::error(Code::Io, format!("cannot listen on port {port}: {cause}"))
            .with_help("without `--port`, a free one is taken")
    })?;
    let address = server.server_addr().to_ip().expect("it listens on a port");
    thread::spawn(move || {
        for request in server.incoming_requests() {
            let latest = latest.clone();
            // A request for an update waits, and a page that is closed meanwhile is no error.
            thread::spawn(move || _ = send(answer(&request, address, &latest), request));
        }
    });
    Ok(address)
}

fn answer(request: &Request, address: SocketAddr, latest: &Latest) -> Response {
    if !is_own(request, address) {
        return response(403, TEXT, format!("open http://{address}/ itself"));
    } else if !matches!(request.method(), Method::Get | Method::Head) {
        return response(405, TEXT, "nothing can be changed here")
            .with_header(header("Allow", "GET, HEAD"));
    }
    let (path, query) = request.url().split_once('?').unwrap_or((request.url(), ""));
    let mut query = form_urlencoded::parse(query.as_bytes());
    match path {
        "/" => response(200, "text/html; charset=utf-8", live_page(Host::Server)),
        "/update" => {
            let known = query.find(|(name, _)| name == "after");
            let known = known.and_then(|(_, revision)| revision.parse().ok());
            match latest.update_after(known.unwrap_or(0)) {
                Some(update) => response(200, "application/json", update.as_bytes()),
                None => response(204, TEXT, ""),
            }
        }
        "/picture" => match latest.picture(query) {
            Ok(png) => response(200, "image/png", png),
            Err(error) => response(400, TEXT, error.to_string()),
        },
        _ => response(404, TEXT, "there is no such page"),
    }
}

/// Whether the request comes from our page, from the address bar or from a tool. Another site can
/// point its own name at this machine, which only `Host` tells; the other two tell who is asking.
fn is_own(request: &Request, address: SocketAddr) -> bool {
    let values = |name| {
        let headers = request.headers().iter();
        let named = headers.filter(move |header| header.field.equiv(name));
        named.map(|header| header.value.as_str())
    };
    let [host] = Vec::from_iter(values("Host"))[..] else {
        return false;
    };
    let (name, port) = host.split_once(':').unwrap_or((host, "80"));
    (name == address.ip().to_string() || name.eq_ignore_ascii_case("localhost"))
        && port == address.port().to_string()
        && values("Origin").all(|origin| origin.strip_prefix("http://") == Some(host))
        && values("Sec-Fetch-Site").all(|site| matches!(site, "same-origin" | "none"))
}

fn response(status: u16, content_type: &str, body: impl Into<Vec<u8>>) -> Response {
    Response::from_data(body)
        .with_status_code(status)
        .with_chunked_threshold(usize::MAX)
        .with_header(header("Content-Type", content_type))
        .with_header(header("Cache-Control", "no-store"))
        .with_header(header("X-Content-Type-Options", "nosniff"))
        .with_header(header("X-Frame-Options", "DENY"))
        .with_header(header("Cross-Origin-Resource-Policy", "same-origin"))
}

fn header(name: &str, value: &str) -> Header {
    Header::from_bytes(name, value).expect("our headers are ASCII")
}

/// In one write. In several, the last would wait some 40 ms for the first to be acknowledged.
fn send(response: Response, request: Request) -> io::Result<()> {
    let (version, is_head) = (request.http_version(), *request.method() == Method::Head);
    let mut bytes = Vec::new();
    response.raw_print(
        &mut bytes,
        version.clone(),
        request.headers(),
        is_head,
        None,
    )?;
    let mut writer = request.into_writer();
    writer.write_all(&bytes)?;
    writer.flush()
}
