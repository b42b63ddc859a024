//! From a [`Json`] tree to text.
//!
//! Each member has a line of its own, and a list of plain values is one line, so that changes to a preset diff well.

use std::fmt::{self, Formatter};

use super::{Json, Kind, Member};

const INDENT: usize = 2;

impl fmt::Display for Json {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        print(f, self, 0)
    }
}

fn print(f: &mut Formatter, json: &Json, indent: usize) -> fmt::Result {
    match &json.kind {
        Kind::Null => f.write_str("null"),
        Kind::Bool(flag) => write!(f, "{flag}"),
        Kind::Int(int) => write!(f, "{int}"),
        Kind::Float(float) => write!(f, "{:?}", shortest_double(*float)),
        Kind::Text(text) => write!(f, "{}", quoted(text)),
        Kind::List(items) => print_list(f, items, indent),
        Kind::Object(members) | Kind::OrderedObject(members) => print_object(f, members, indent),
    }
}

fn print_list(f: &mut Formatter, items: &[Json], indent: usize) -> fmt::Result {
    let is_nested = |item: &Json| matches!(item.kind, Kind::List(_) | Kind::Object(_) | Kind::OrderedObject(_));
    let is_one_line = !items.iter().any(is_nested);
    f.write_str("[")?;
    for (index, item) in items.iter().enumerate() {
        if index > 0 {
            f.write_str(if is_one_line { ", " } else { "," })?;
        }
        if !is_one_line {
            new_line(f, indent + INDENT)?;
        }
        print(f, item, indent + INDENT)?;
    }
    if !is_one_line {
        new_line(f, indent)?;
    }
    f.write_str("]")
}

fn print_object(f: &mut Formatter, members: &[Member], indent: usize) -> fmt::Result {
    f.write_str("{")?;
    for (index, Member { key, value }) in members.iter().enumerate() {
        if index > 0 {
            f.write_str(",")?;
        }
        new_line(f, indent + INDENT)?;
        write!(f, "{}: ", quoted(key))?;
        print(f, value, indent + INDENT)?;
    }
    if !members.is_empty() {
        new_line(f, indent)?;
    }
    f.write_str("}")
}

fn new_line(f: &mut Formatter, indent: usize) -> fmt::Result {
    write!(f, "\n{:indent$}", "")
}

fn quoted(text: &str) -> serde_json::Value {
    text.into()
}

/// The double with the fewest digits that rounds to `float`, so that 0.1 is not written as 0.10000000149011612.
///
/// Readers round digits to a double first, and only then to a float. The shortest digits of a few floats, such as
/// 7.038531e-26, reach a neighbouring float that way, so those keep all their digits.
pub(super) fn shortest_double(float: f32) -> f64 {
    match format!("{float:?}").parse::<f64>() {
        Ok(short) if short as f32 == float => short,
        _ => float.into(),
    }
}
