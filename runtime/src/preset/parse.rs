//! From text to a [`Json`] tree, in one pass of `serde_json`.

use std::{
    cell::{Cell, OnceCell},
    collections::HashSet,
    fmt, io,
};

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess};
use uniform_glsl::shown;

use super::{Fault, Json, Kind, MAX_DEPTH, too_deep};

impl Json {
    pub fn parse(text: &str) -> Result<Self, Fault> {
        let (line, stopped) = (&Cell::new(1), &OnceCell::new());
        let mut parser = serde_json::Deserializer::from_reader(Lines { rest: text.as_bytes(), reached: 1, line });
        let parsed =
            Seed { line, stopped, depth: 0 }.deserialize(&mut parser).and_then(|json| parser.end().map(|()| json));
        parsed.map_err(|error| {
            let message = error.to_string();
            let message = message.rsplit_once(" at line ").map_or(message.as_str(), |(message, _)| message);
            let reason = if error.is_data() { message.to_owned() } else { format!("this is not JSON: {message}") };
            Fault { line: *stopped.get_or_init(|| line.get()), reason }
        })
    }
}

/// Hands the parser one byte at a time, and notes the line of the last that was not blank.
struct Lines<'a> {
    rest: &'a [u8],
    reached: usize,
    line: &'a Cell<usize>,
}

impl io::Read for Lines<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let ([byte, rest @ ..], [room, ..]) = (self.rest, buffer) else { return Ok(0) };
        match byte {
            b'\n' => self.reached += 1,
            b'\r' => self.reached += usize::from(rest.first() != Some(&b'\n')),
            b' ' | b'\t' => {}
            _ => self.line.set(self.reached),
        }
        (*room, self.rest) = (*byte, rest);
        Ok(1)
    }
}

#[derive(Clone, Copy)]
struct Seed<'a> {
    line: &'a Cell<usize>,
    /// The line of the first error, since the parser reads on as it unwinds.
    stopped: &'a OnceCell<usize>,
    depth: usize,
}

impl Seed<'_> {
    fn here<E>(self, kind: Kind) -> Result<Json, E> {
        Ok(Json { line: self.line.get(), kind })
    }

    fn stop<E>(self, error: E) -> E {
        self.stopped.get_or_init(|| self.line.get());
        error
    }

    fn deeper<E: de::Error>(self) -> Result<Self, E> {
        if self.depth < MAX_DEPTH {
            Ok(Self { depth: self.depth + 1, ..self })
        } else {
            Err(self.stop(E::custom(too_deep())))
        }
    }
}

impl<'de> DeserializeSeed<'de> for Seed<'_> {
    type Value = Json;

    fn deserialize<D: de::Deserializer<'de>>(self, parser: D) -> Result<Json, D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'de> de::Visitor<'de> for Seed<'_> {
    type Value = Json;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any JSON")
    }

    fn visit_unit<E>(self) -> Result<Json, E> {
        self.here(Kind::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Json, E> {
        self.here(Kind::Bool(flag))
    }

    fn visit_i64<E>(self, int: i64) -> Result<Json, E> {
        self.here(Kind::Int(int))
    }

    fn visit_u64<E>(self, int: u64) -> Result<Json, E> {
        self.here(int.try_into().map_or(Kind::Float(int as f32), Kind::Int))
    }

    fn visit_f64<E: de::Error>(self, double: f64) -> Result<Json, E> {
        match double as f32 {
            float if float.is_finite() => self.here(Kind::Float(float)),
            _ => Err(E::custom(format_args!("{double:e} is too large for a `float`"))),
        }
    }

    fn visit_str<E>(self, text: &str) -> Result<Json, E> {
        self.here(Kind::Text(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Json, A::Error> {
        let (line, inner, mut items) = (self.line.get(), self.deeper()?, Vec::new());
        while let Some(item) = access.next_element_seed(inner).map_err(|error| self.stop(error))? {
            items.push(item);
        }
        Ok(Json { line, kind: Kind::List(items) })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Json, A::Error> {
        let (line, inner, mut members, mut seen) = (self.line.get(), self.deeper()?, Vec::new(), HashSet::new());
        while let Some(key) = access.next_key::<String>().map_err(|error| self.stop(error))? {
            if !seen.insert(key.clone()) {
                return Err(self.stop(de::Error::custom(format_args!("`{}` is given twice", shown(&key)))));
            }
            let line = self.line.get();
            members.push((key, Json { line, ..access.next_value_seed(inner).map_err(|error| self.stop(error))? }));
        }
        Ok(Json { line, kind: Kind::Object(members) })
    }
}
