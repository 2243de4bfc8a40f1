//! What does one message say, when its transport has already told where it ends?

use std::ops::ControlFlow;

use crate::alerts::formats::{self, Context, Reading, Record};

/// At least one record, so that no message goes uncounted.
pub fn read(message: &[u8], context: &Context) -> Vec<Record> {
    // As one line, or a line break in a field could start a forged record. After a space, so that it cannot pass for
    // a compressed file.
    let flat = message.iter().map(|&byte| if b"\r\n".contains(&byte) { b' ' } else { byte });
    let line: Vec<_> = std::iter::once(b' ').chain(flat).collect();
    let mut records = Vec::new();
    let outcome = formats::read(line.as_slice(), context, |record| {
        records.push(record);
        ControlFlow::Continue(())
    });
    match outcome {
        Err(error) => records.push(rejected(&line[1..], error.to_string())),
        Ok(()) if records.is_empty() => records.push(rejected(&line[1..], "The message holds no record.".into())),
        Ok(()) => {}
    }
    records
}

pub fn rejected(raw: &[u8], reason: String) -> Record {
    Record { line: 1, raw: raw.to_vec(), reading: Reading::Rejected(reason) }
}
