//! The `meaning` that a slot states.

use super::{Fault, Json};
use crate::resource::Meaning;

const NAMES: [(Meaning, &str); 3] =
    [(Meaning::Unknown, "Unknown"), (Meaning::Linear, "Linear"), (Meaning::Encoded, "Encoded")];

pub(super) fn write(meaning: Meaning) -> Json {
    Json::named(meaning, &NAMES)
}

pub(super) fn read(json: &Json) -> Result<Meaning, Fault> {
    json.choice("`meaning`", &NAMES)
}
