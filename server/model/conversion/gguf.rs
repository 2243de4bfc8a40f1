//! How is a GGUF file of version 3 laid out?

use std::{
    fs::File,
    io::{self, Write},
    path::Path,
};

use half::f16;

const VERSION: u32 = 3;
const ALIGNMENT: usize = 32;
/// Q8_0 keeps one scale for this many weights.
const BLOCK: usize = 32;
const F32: u32 = 0;
const Q8_0: u32 = 8;

pub enum Value {
    Byte(u8),
    Unsigned(u32),
    Signed(i32),
    Float(f32),
    Flag(bool),
    Text(String),
    /// Not empty, and all of one type.
    List(Vec<Value>),
}

#[derive(Default)]
pub struct Gguf {
    keys: u64,
    metadata: Vec<u8>,
    tensors: u64,
    directory: Vec<u8>,
    weights: Vec<u8>,
}

impl Gguf {
    pub fn set(&mut self, key: &str, value: Value) {
        self.keys += 1;
        put_text(&mut self.metadata, key);
        self.metadata.extend(value.tag());
        value.put(&mut self.metadata);
    }

    /// `floats` are little-endian, row by row.
    pub fn add_tensor(&mut self, name: &str, shape: &[usize], floats: &[u8], quantised: bool) {
        self.tensors += 1;
        put_text(&mut self.directory, name);
        self.directory.extend((shape.len() as u32).to_le_bytes());
        self.directory.extend(shape.iter().rev().flat_map(|&length| (length as u64).to_le_bytes()));
        self.directory.extend(if quantised { Q8_0 } else { F32 }.to_le_bytes());
        self.directory.extend((self.weights.len() as u64).to_le_bytes());
        if quantised {
            let floats = floats.as_chunks().0;
            floats.as_chunks().0.iter().for_each(|block| self.put_block(block.map(f32::from_le_bytes)));
        } else {
            self.weights.extend_from_slice(floats);
        }
        align(&mut self.weights);
    }

    fn put_block(&mut self, block: [f32; BLOCK]) {
        let scale = block.iter().fold(0.0, |largest, weight| weight.abs().max(largest)) / f32::from(i8::MAX);
        self.weights.extend(f16::from_f32(scale).to_le_bytes());
        // In a block of zeros the quotient is NaN, which casts to zero.
        self.weights.extend(block.map(|weight| ((weight / scale).round() as i8).cast_unsigned()));
    }

    pub fn write(self, path: &Path) -> io::Result<()> {
        let (version, tensors, keys) = (VERSION.to_le_bytes(), self.tensors.to_le_bytes(), self.keys.to_le_bytes());
        let mut head = [&b"GGUF"[..], &version, &tensors, &keys, &self.metadata, &self.directory].concat();
        align(&mut head);
        let mut file = File::create(path)?;
        file.write_all(&head)?;
        file.write_all(&self.weights)?;
        file.sync_all()
    }
}

impl Value {
    fn tag(&self) -> [u8; 4] {
        u32::to_le_bytes(match self {
            Self::Byte(_) => 0,
            Self::Unsigned(_) => 4,
            Self::Signed(_) => 5,
            Self::Float(_) => 6,
            Self::Flag(_) => 7,
            Self::Text(_) => 8,
            Self::List(_) => 9,
        })
    }

    fn put(&self, out: &mut Vec<u8>) {
        match self {
            Self::Byte(byte) => out.push(*byte),
            Self::Unsigned(number) => out.extend(number.to_le_bytes()),
            Self::Signed(number) => out.extend(number.to_le_bytes()),
            Self::Float(number) => out.extend(number.to_le_bytes()),
            Self::Flag(flag) => out.push((*flag).into()),
            Self::Text(text) => put_text(out, text),
            Self::List(items) => {
                out.extend(items[0].tag());
                out.extend((items.len() as u64).to_le_bytes());
                items.iter().for_each(|item| item.put(out));
            }
        }
    }
}

fn put_text(out: &mut Vec<u8>, text: &str) {
    out.extend((text.len() as u64).to_le_bytes());
    out.extend(text.as_bytes());
}

fn align(bytes: &mut Vec<u8>) {
    bytes.resize(bytes.len().next_multiple_of(ALIGNMENT), 0);
}
