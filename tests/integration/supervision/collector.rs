//! An OTLP/HTTP receiver on loopback. It reads the protobuf by the field numbers of the OpenTelemetry protocol.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
};

use axum::{Router, body::Bytes, extract::DefaultBodyLimit, routing::post};

use crate::harness::host;

pub struct Collector {
    pub url: String,
    bodies: Arc<Mutex<Vec<Bytes>>>,
}

#[derive(Debug)]
pub struct Span {
    pub name: String,
    pub trace: Vec<u8>,
    pub id: Vec<u8>,
    pub parent: Vec<u8>,
    /// A value that is no text is empty.
    pub attributes: BTreeMap<String, String>,
    pub events: usize,
}

impl Collector {
    pub async fn start() -> Self {
        let bodies = Arc::<Mutex<Vec<_>>>::default();
        let kept = bodies.clone();
        let receive = post(move |body: Bytes| async move { kept.lock().unwrap().push(body) });
        let router = Router::new().route("/v1/traces", receive).layer(DefaultBodyLimit::disable());
        Self { url: host(router).await, bodies }
    }

    /// Every byte that came, whichever field it was in.
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.bodies.lock().unwrap().concat()).into_owned()
    }

    pub fn spans(&self) -> Vec<Span> {
        let bodies = self.bodies.lock().unwrap();
        let resources = bodies.iter().flat_map(|request| field(request, 1));
        let spans = resources.flat_map(|resource| field(resource, 2)).flat_map(|scope| field(scope, 2));
        let text = |message: &[u8], number| String::from_utf8(field(message, number).concat()).unwrap();
        let span = |span: &[u8]| Span {
            name: text(span, 5),
            trace: field(span, 1).concat(),
            id: field(span, 2).concat(),
            parent: field(span, 4).concat(),
            attributes: field(span, 9).into_iter().map(|pair| (text(pair, 1), text(field(pair, 2)[0], 1))).collect(),
            events: field(span, 11).len(),
        };
        spans.map(span).collect()
    }
}

/// The values of a length-delimited field.
fn field(mut message: &[u8], number: usize) -> Vec<&[u8]> {
    let mut values = Vec::new();
    while !message.is_empty() {
        let key = varint(&mut message);
        let length = match key & 7 {
            0 => {
                varint(&mut message);
                continue;
            }
            1 => 8,
            2 => varint(&mut message),
            5 => 4,
            other => panic!("protobuf has no wire type {other}"),
        };
        let value = message.split_off(..length).unwrap();
        values.extend((key == number << 3 | 2).then_some(value));
    }
    values
}

fn varint(bytes: &mut &[u8]) -> usize {
    let length = bytes.iter().position(|byte| byte & 0x80 == 0).unwrap() + 1;
    bytes.split_off(..length).unwrap().iter().rev().fold(0, |value, byte| value << 7 | usize::from(byte & 0x7f))
}
