//! How values and failures reach JavaScript.

use serde::Serialize;
use wasm_bindgen::prelude::*;

pub struct Failure(matdag::Error);

pub type Result<T> = std::result::Result<T, Failure>;

impl<E: Into<matdag::Error>> From<E> for Failure {
    fn from(error: E) -> Failure {
        Failure(error.into())
    }
}

impl From<Failure> for JsValue {
    fn from(Failure(error): Failure) -> JsValue {
        json(error.diagnostics()).into()
    }
}

pub fn json(value: impl Serialize) -> String {
    serde_json::to_string(&value).expect("every key is a string")
}

#[wasm_bindgen(js_namespace = WebAssembly)]
extern "C" {
    type RuntimeError;

    #[wasm_bindgen(constructor)]
    fn new(message: &str) -> RuntimeError;
}

/// A panic is thrown as a trap would be, but with its message.
#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| {
        let message = panic.payload_as_str().unwrap_or("the cause is unknown");
        wasm_bindgen::throw_val(RuntimeError::new(message).into())
    }));
}
