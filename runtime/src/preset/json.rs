//! JSON as a tree that keeps the order of keys and the line of each value, which `serde_json::Value` does not.

use std::fmt;

use uniform_glsl::shown;

use crate::uniform::reflect::one_of;

pub(super) struct Json {
    /// Where it begins, or its key does. 0 if it was not read.
    pub line: usize,
    pub kind: Kind,
}

pub(super) enum Kind {
    Null,
    Bool(bool),
    Int(i64),
    /// Finite.
    Float(f32),
    Text(String),
    List(Vec<Json>),
    Object(Vec<(String, Json)>),
}

pub(super) struct Fault {
    pub line: usize,
    pub reason: String,
}

impl From<Kind> for Json {
    fn from(kind: Kind) -> Self {
        Self { line: 0, kind }
    }
}

impl From<&str> for Json {
    fn from(text: &str) -> Self {
        Kind::Text(text.to_owned()).into()
    }
}

impl Json {
    pub fn object<'a>(members: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        Kind::Object(members.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()).into()
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Kind::List(items.into_iter().collect()).into()
    }

    /// A whole number is written exactly, and any other as a `float`.
    pub fn number(number: f64) -> Self {
        if number as i64 as f64 == number {
            return Kind::Int(number as i64).into();
        }
        Kind::Float((number as f32).clamp(f32::MIN, f32::MAX)).into()
    }

    /// The name that `names` has for `value`.
    pub fn named<T: PartialEq>(value: T, names: &[(T, &str)]) -> Self {
        names.iter().find(|(known, _)| *known == value).map_or(Kind::Null.into(), |&(_, name)| name.into())
    }

    /// Appends a member to an object.
    pub fn add_member(&mut self, key: &str, value: Self) {
        if let Kind::Object(members) = &mut self.kind {
            members.push((key.to_owned(), value));
        }
    }

    /// How many items or members it has.
    pub fn len(&self) -> usize {
        match &self.kind {
            Kind::List(items) => items.len(),
            Kind::Object(members) => members.len(),
            _ => 0,
        }
    }

    /// How many objects and lists lie inside each other.
    pub fn depth(&self) -> usize {
        match &self.kind {
            Kind::List(items) => 1 + items.iter().map(Self::depth).max().unwrap_or(0),
            Kind::Object(members) => 1 + members.iter().map(|(_, value)| value.depth()).max().unwrap_or(0),
            _ => 0,
        }
    }

    pub fn fault(&self, reason: impl ToString) -> Fault {
        Fault { line: self.line, reason: reason.to_string() }
    }

    pub fn is_not(&self, what: &str, wanted: &str) -> Fault {
        let given = match self.kind {
            Kind::List(_) => "a list".into(),
            Kind::Object(_) => "an object".into(),
            Kind::Text(ref text) => format!("\"{}\"", shown(text)),
            _ => self.to_string(),
        };
        self.fault(format!("{what} must be {wanted}, not {given}"))
    }

    pub fn text(&self, what: &str) -> Result<&str, Fault> {
        if let Kind::Text(text) = &self.kind { Ok(text) } else { Err(self.is_not(what, "a string")) }
    }

    pub fn to_number(&self, what: &str) -> Result<f64, Fault> {
        match self.kind {
            Kind::Float(float) => Ok(float.into()),
            Kind::Int(int) => Ok(int as f64),
            _ => Err(self.is_not(what, "a number")),
        }
    }

    pub fn flag(&self, what: &str) -> Result<bool, Fault> {
        if let Kind::Bool(flag) = self.kind { Ok(flag) } else { Err(self.is_not(what, "true or false")) }
    }

    /// The reverse of [`named`](Self::named).
    pub fn choice<T: Copy>(&self, what: &str, names: &[(T, &str)]) -> Result<T, Fault> {
        let text = self.text(what)?;
        let chosen = names.iter().find(|(_, name)| *name == text).map(|&(value, _)| value);
        chosen.ok_or_else(|| self.is_not(what, &format!("one of {}", one_of(names.iter().map(|&(_, name)| name)))))
    }

    pub fn items(&self, what: &str) -> Result<&[Self], Fault> {
        if let Kind::List(items) = &self.kind { Ok(items) } else { Err(self.is_not(what, "a list")) }
    }

    /// Each member on a line of its own, and a list of plain values on one, so that changes diff well.
    fn write(&self, f: &mut fmt::Formatter, indent: usize) -> fmt::Result {
        let (brackets, parts): (_, Vec<_>) = match &self.kind {
            Kind::Null => return f.write_str("null"),
            Kind::Bool(flag) => return write!(f, "{flag}"),
            Kind::Int(int) => return write!(f, "{int}"),
            Kind::Float(float) => return f.write_str(&digits(*float)),
            Kind::Text(text) => return write!(f, "{}", quoted(text)),
            Kind::List(items) => (['[', ']'], items.iter().map(|item| (None, item)).collect()),
            Kind::Object(members) => (['{', '}'], members.iter().map(|(key, value)| (Some(key), value)).collect()),
        };
        let is_plain = |json: &Self| !matches!(json.kind, Kind::List(_) | Kind::Object(_));
        let is_one_line = parts.iter().all(|(key, value)| key.is_none() && is_plain(value));
        write!(f, "{}", brackets[0])?;
        for (index, (key, value)) in parts.into_iter().enumerate() {
            match (is_one_line, index) {
                (true, 0) => {}
                (true, _) => f.write_str(", ")?,
                (false, _) => write!(f, "{}\n{:2$}", if index == 0 { "" } else { "," }, "", indent + 2)?,
            }
            key.map_or(Ok(()), |key| write!(f, "{}: ", quoted(key)))?;
            value.write(f, indent + 2)?;
        }
        if is_one_line { write!(f, "{}", brackets[1]) } else { write!(f, "\n{:indent$}{}", "", brackets[1]) }
    }
}

impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, 0)
    }
}

fn quoted(text: &str) -> serde_json::Value {
    text.into()
}

/// The fewest digits that give the float back. Readers of JSON round to a double first, and for 7.038531e-26 that
/// ends at its neighbour.
fn digits(float: f32) -> String {
    let short = format!("{float:?}");
    if short.parse().is_ok_and(|double: f64| double as f32 == float) {
        short
    } else {
        format!("{:?}", f64::from(float))
    }
}

/// An object, as the format reads it.
#[derive(Clone, Copy)]
pub(super) struct Members<'a> {
    pub all: &'a [(String, Json)],
    whole: &'a Json,
    what: &'a str,
}

impl<'a> Members<'a> {
    pub fn of(whole: &'a Json, what: &'a str) -> Result<Self, Fault> {
        if let Kind::Object(all) = &whole.kind {
            Ok(Self { all, whole, what })
        } else {
            Err(whole.is_not(what, "an object"))
        }
    }

    /// Refuses any other key, which is most likely a misspelt one.
    pub fn only(self, keys: &[&str]) -> Result<Self, Fault> {
        let Some((key, value)) = self.all.iter().find(|(key, _)| !keys.contains(&key.as_str())) else {
            return Ok(self);
        };
        let known = one_of(keys.iter().copied());
        Err(value.fault(format!("`{}` is not a key of {}, which has {known}", shown(key), self.what)))
    }

    pub fn get(self, key: &str) -> Option<&'a Json> {
        self.all.iter().find(|(own, _)| own == key).map(|(_, value)| value)
    }

    pub fn require(self, key: &str) -> Result<&'a Json, Fault> {
        self.get(key).ok_or_else(|| self.whole.fault(format!("{} needs the key `{key}`", self.what)))
    }

    /// The members of the object at `key`: none, if it is missing.
    pub fn within(self, key: &str) -> Result<&'a [(String, Json)], Fault> {
        match self.get(key) {
            None => Ok(&[]),
            Some(Json { kind: Kind::Object(all), .. }) => Ok(all),
            Some(other) => Err(other.is_not(&format!("`{key}`"), "an object")),
        }
    }
}
