//! Lays a value out as rows and cells.

use std::borrow::Cow;

use super::{Body, Value, json};
use crate::error::Error;

/// Each item of a sequence is a row, and any other value is the only row. Structs and maps get a header.
pub fn write(value: &Value) -> Result<String, Error> {
    let rows = match value.plain() {
        Value::Sequence(rows) => &rows[..],
        Value::Tuple(rows) if rows.iter().all(|row| cell(row).is_none()) => rows,
        row => std::slice::from_ref(row),
    };
    let mut writer = csv::Writer::from_writer(Vec::new());
    let mut first_header = None;
    for (row, number) in rows.iter().zip(1..) {
        let (header, values): (Vec<Cow<'_, str>>, Vec<&Value>) = match row.plain() {
            Value::Fields(fields) => {
                fields.iter().map(|(key, value)| (Cow::Borrowed(*key), value)).unzip()
            }
            Value::Map(entries) => {
                entries.iter().map(|(key, value)| (json::key_text(key), value)).unzip()
            }
            Value::Sequence(values) | Value::Tuple(values) => (Vec::new(), values.iter().collect()),
            value => (Vec::new(), vec![value]),
        };
        let mut write = |cells: &[Cow<'_, str>]| {
            writer
                .write_record(cells.iter().map(|cell| cell.as_bytes()))
                .map_err(|error| format!("row {number}: {error}"))
        };
        if first_header.is_none() && !header.is_empty() {
            write(&header)?;
        }
        if *first_header.get_or_insert_with(|| header.clone()) != header {
            return Err(format!("row {number} has other columns than the first").into());
        }
        let cells: Option<Vec<_>> = values.into_iter().map(cell).collect();
        write(&cells.ok_or_else(|| {
            format!(
                "row {number} has a nested value or bytes that are not text, which no cell can hold"
            )
        })?)?;
    }
    Ok(String::from_utf8_lossy(&writer.into_inner().map_err(|error| error.to_string())?)
        .into_owned())
}

fn cell(value: &Value) -> Option<Cow<'_, str>> {
    match value.plain() {
        Value::None | Value::Unit => Some(Cow::Borrowed("")),
        Value::Bytes(bytes) => str::from_utf8(bytes).ok().map(Cow::Borrowed),
        Value::Struct(name, _) => Some(Cow::Borrowed(name)),
        Value::Sequence(_)
        | Value::Tuple(_)
        | Value::Map(_)
        | Value::Fields(_)
        | Value::Variant(_, Body::Newtype(_) | Body::Members(_)) => None,
        scalar => Some(json::key_text(scalar)),
    }
}
