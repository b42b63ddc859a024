//! Reading and writing one column of `tuning.glsl`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use crate::{Result, filter::Variant};

/// From the folder of the crate `uniformly`.
const FILE: &str = "src/filters/temporal/accumulate/tuning.glsl";

/// A line of the form `const float NAME = TUNED(1.0, 2.0, 3.0);`.
struct Line<'a> {
    name: &'a str,
    columns: Vec<&'a str>,
}

impl<'a> Line<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let (name, columns) = line.strip_prefix("const float ")?.strip_suffix(");")?.split_once(" = TUNED(")?;
        Some(Self { name, columns: columns.split(", ").collect() })
    }
}

/// The tuned constants of one variant, in the order of the file.
pub struct Constants {
    path: PathBuf,
    column: usize,
    pub names: Vec<String>,
    pub values: Vec<f32>,
}

impl Constants {
    pub fn open(runtime: &Path, variant: Variant) -> Result<Self> {
        let mut constants = Self { path: runtime.join(FILE), column: variant as usize, names: vec![], values: vec![] };
        for line in constants.text()?.lines().filter_map(Line::parse) {
            let value = line.columns.get(constants.column).and_then(|text| text.parse().ok());
            constants.values.push(value.ok_or_else(|| format!("`{}` in {FILE} needs three numbers", line.name))?);
            constants.names.push(line.name.into());
        }
        Ok(constants)
    }

    /// The places of these constants, or of all if none is named.
    pub fn indices_of(&self, names: &[String]) -> Result<Vec<usize>> {
        let wanted = if names.is_empty() { &self.names } else { names };
        let index_of = |name| self.names.iter().position(|known| known == name);
        wanted.iter().map(|name| Ok(index_of(name).ok_or_else(|| format!("{FILE} tunes no `{name}`"))?)).collect()
    }

    /// The file, with each tuned constant read from the uniform `candidate`.
    pub fn as_uniforms(&self) -> Result<String> {
        let body = self.rewritten(|line, index| format!("#define {} candidate[{index}]", line.name))?;
        Ok(format!("{body}uniform float candidate[{}];\n", self.names.len()))
    }

    /// Writes the values. The file is read again first, since another process may be tuning another column.
    pub fn save(&self) -> Result<()> {
        let text = self.rewritten(|line, index| {
            let value = format!("{:?}", self.values[index]);
            let mut columns = line.columns.clone();
            columns[self.column] = &value;
            format!("const float {} = TUNED({});", line.name, columns.join(", "))
        })?;
        let draft = self.path.with_extension(format!("{}.draft", self.column));
        fs::write(&draft, text)?;
        Ok(fs::rename(draft, &self.path)?)
    }

    fn rewritten(&self, rewrite: impl Fn(&Line, usize) -> String) -> Result<String> {
        let rewrite_if_tuned = |text| {
            let line = Line::parse(text)?;
            Some(rewrite(&line, self.names.iter().position(|name| name == line.name)?))
        };
        Ok(self.text()?.lines().map(|text| rewrite_if_tuned(text).unwrap_or(text.into()) + "\n").collect())
    }

    fn text(&self) -> Result<String> {
        Ok(fs::read_to_string(&self.path).map_err(|error| format!("{}: {error}", self.path.display()))?)
    }
}

/// A value as the file holds it, to three digits.
pub fn rounded(value: f32) -> f32 {
    format!("{value:.2e}").parse().expect("a float's own text can be read")
}
