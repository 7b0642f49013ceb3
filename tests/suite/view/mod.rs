//! `matdag view`, as its page sees it. Each test starts its own server, on files of its own.

mod requests;
mod saves;

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use matdag::{Image, Texels};

/// Only a test that fails waits so long.
const PATIENCE: Duration = Duration::from_secs(60);

/// A folder for a material's files.
struct Folder(tempfile::TempDir);

impl Folder {
    fn with(files: &[(&str, &[u8])]) -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        (files.iter()).for_each(|(name, bytes)| folder.write(name, bytes));
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    /// `matdag view` with the words of `line`.
    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_matdag"));
        command.arg("view").args(line.split(' '));
        command.current_dir(self.0.path());
        command
    }

    fn view(&self, line: &str) -> Viewer {
        Viewer::start(self.command(line).args(["--no-open", "--size", "8"]))
    }
}

struct Viewer {
    process: Child,
    address: SocketAddr,
    revision: u64,
}

struct Answer {
    status: u16,
    head: String,
    body: Vec<u8>,
}

impl Viewer {
    fn start(command: &mut Command) -> Viewer {
        let piped = command.stdout(Stdio::piped()).stderr(Stdio::null());
        let (mut process, mut url) = (piped.spawn().unwrap(), String::new());
        let mut stdout = BufReader::new(process.stdout.take().unwrap());
        stdout.read_line(&mut url).unwrap();
        let address = url.trim_start_matches("http://").trim_end_matches("/\n");
        Viewer {
            process,
            address: address.parse().expect("it prints its address"),
            revision: 0,
        }
    }

    /// Sends a request line, such as `GET /`, with these headers alone.
    fn send(&self, line: &str, headers: &[String]) -> Answer {
        let mut stream = TcpStream::connect(self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let headers = String::from_iter(headers.iter().map(|header| format!("{header}\r\n")));
        let request = format!("{line} HTTP/1.1\r\n{headers}Connection: close\r\n\r\n");
        stream.write_all(request.as_bytes()).unwrap();
        let mut bytes = Vec::new();
        stream.read_to_end(&mut bytes).unwrap();
        let end = bytes.windows(4).position(|own| own == b"\r\n\r\n");
        let body = bytes.split_off(end.unwrap() + 4);
        let head = String::from_utf8(bytes).unwrap();
        let status = head.split(' ').nth(1).unwrap().parse().unwrap();
        Answer { status, head, body }
    }

    fn host(&self) -> String {
        format!("Host: {}", self.address)
    }

    fn get(&self, path: &str) -> Answer {
        self.send(&format!("GET {path}"), &[self.host()])
    }

    /// Takes updates until one is as wanted, and gives that.
    #[track_caller]
    fn until(&mut self, is_wanted: impl Fn(&Viewer, &str) -> bool) -> String {
        let (start, mut update) = (Instant::now(), String::new());
        while start.elapsed() < PATIENCE {
            let answer = self.get(&format!("/update?after={}", self.revision));
            if answer.status == 204 {
                continue;
            }
            let json: serde_json::Value = serde_json::from_slice(&answer.body).unwrap();
            self.revision = json["revision"].as_u64().unwrap();
            update = json["update"].to_string();
            if is_wanted(self, &update) {
                return update;
            }
        }
        panic!("the last update was {update}");
    }

    /// Waits for an update that holds `text`.
    #[track_caller]
    fn shows(&mut self, text: &str) -> String {
        self.until(|_, update| update.contains(text))
    }

    /// Waits for an update after which the ball is of this colour.
    #[track_caller]
    fn turns(&mut self, color: Primary) {
        self.until(|viewer, _| viewer.color("") == Some(color));
    }

    /// The colour in the middle of the picture for a query, if it is a pure one.
    fn color(&self, query: &str) -> Option<Primary> {
        let image = Image::decode("", &self.get(&format!("/picture?{query}")).body).ok()?;
        let Texels::U8(texels) = image.texels() else {
            panic!("a picture has 8 bits");
        };
        let [r, g, b, _] = texels[(texels.len() + image.width() as usize) / 2];
        let all = [Primary::Red, Primary::Green, Primary::Blue];
        let lit = [r, g, b].map(|x| x > 128);
        all.into_iter().find(|own| own.lanes() == lit)
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Primary {
    Red,
    Green,
    Blue,
}

impl Primary {
    fn lanes(self) -> [bool; 3] {
        [0, 1, 2].map(|lane| lane == self as usize)
    }

    fn png(self) -> Vec<u8> {
        let [r, g, b] = self.lanes().map(|on| u8::from(on) * 255);
        let image = Image::new(1, 1, Texels::U8(vec![[r, g, b, 255]]));
        image.unwrap().encode().unwrap()
    }
}

/// A material with one node of this name.
fn named(node: &str) -> String {
    format!(
        r#"{{ "version": 1, "shading_model": "unlit",
  "nodes": {{ "{node}": {{ "op": "fract", "x": {{ "op": "vertex_color" }} }} }},
  "outputs": {{ "surface_color": "{node}" }} }}"#
    )
}

/// A material that shows one image.
fn showing(file: &str) -> String {
    format!(
        r#"{{ "version": 1, "shading_model": "unlit",
  "parameters": {{ "map": {{ "type": "texture2d", "file": "{file}" }}, "linear": {{ "type": "sampler" }} }},
  "outputs": {{ "surface_color": {{ "expr": "sample_texture2d(map, linear, texcoord0())" }} }} }}"#
    )
}
