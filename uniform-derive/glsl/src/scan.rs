//! Finds the uniforms and blocks among a stage's top-level statements.

use std::collections::{HashMap, HashSet};

use crate::declared::{Declarations, Declared, Records};
use crate::demote::{Outline, UniformStatement};
use crate::error::Error;
use crate::expression::{Integer, evaluate};
use crate::limits::{Limit, check_elements};
use crate::preprocess::Flattened;
use crate::qualifiers::{Layout, Qualifiers};
use crate::shown;
use crate::table::{Kind, Length, Packing};
use crate::token::{Class, Token};
use crate::tree::{self, Cursor};
use crate::types;

pub struct StorageBlock<'a> {
    pub name: Token<'a>,
    pub keyword: Token<'a>,
    /// The binding that the source gives it, which is `Some(None)` if only a compiler can evaluate it.
    pub binding: Option<Option<u32>>,
    pub lengths: Vec<Length>,
}

/// An `in vec2` variable.
pub struct DeclaredInput<'a> {
    pub name: &'a str,
    /// Those that the matching output must have too.
    pub qualifiers: String,
}

/// What one stage declares.
pub struct Scanned<'a> {
    pub declarations: Declarations<'a>,
    pub storage: Vec<StorageBlock<'a>>,
    pub inputs: Vec<DeclaredInput<'a>>,
    pub outputs: Vec<Declared<'a>>,
    pub outline: Outline,
}

pub fn scan<'a>(stage: &Flattened<'a>, records: &mut Records<'a>) -> Result<Scanned<'a>, Error> {
    let spans = tree::spans(&stage.tokens)?;
    let mut cursor = Cursor::new(&stage.tokens, &spans);
    let mut complete = stage.sound.is_none() && spans.len() == stage.tokens.len();
    let mut scanner = Scanner { records, length: spans.len(), found: Found::default() };
    while !cursor.is_empty() {
        let before = scanner.found.variables.len();
        let understood = match scanner.statement(&mut cursor) {
            Ok(()) => true,
            Err(Stop::Refused(error)) => return Err(error),
            Err(Stop::Malformed) => {
                while !(cursor.is_empty() || cursor.eat(";") || cursor.group("{").is_some()) {
                    cursor.skip();
                }
                false
            }
        };
        let sound = stage.sound.is_none_or(|sound| spans.len() - cursor.tokens.len() <= sound);
        scanner.found.variables[before..].iter_mut().for_each(|variable| variable.certain &= understood && sound);
        complete &= understood;
    }
    scanner.check_implied_lengths(&stage.tokens, &spans)?;
    let Found { variables, storage, inputs, outputs, outline, .. } = scanner.found;
    Ok(Scanned {
        declarations: Declarations { variables, complete, includes_own: stage.includes_own },
        storage,
        inputs,
        outputs,
        outline,
    })
}

enum Stop {
    /// The statement is left to the driver.
    Malformed,
    Refused(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

#[derive(Default)]
struct Found<'a> {
    variables: Vec<Declared<'a>>,
    storage: Vec<StorageBlock<'a>>,
    inputs: Vec<DeclaredInput<'a>>,
    outputs: Vec<Declared<'a>>,
    outline: Outline,
    structs: HashMap<&'a str, usize>,
    constants: HashMap<&'a str, Integer>,
    /// Those of the function that is being read.
    local_constants: HashMap<&'a str, Integer>,
    uniform_default: Layout,
    buffer_default: Layout,
    declarations: usize,
}

struct Scanner<'a, 'r> {
    records: &'r mut Records<'a>,
    /// How many tokens the stage has.
    length: usize,
    found: Found<'a>,
}

impl<'a> Scanner<'a, '_> {
    fn statement(&mut self, cursor: &mut Cursor<'a, '_>) -> Result<(), Stop> {
        let start = self.position(cursor);
        let qualifiers = self.qualifiers(cursor);
        if cursor.eat(";") {
            if let Some(keyword) = qualifiers.storage {
                let default = self.default_layout(keyword);
                *default = qualifiers.layout.or(*default);
            }
            return Ok(());
        }
        if cursor.peek() != "struct" && cursor.tokens.get(1).is_some_and(|next| next.text == "{") {
            return self.block(&qualifiers, cursor);
        }
        let ty_start = self.position(cursor);
        let ty = self.ty(cursor)?;
        let mut statement =
            UniformStatement { qualifiers: start..ty_start, ty: ty_start..self.position(cursor), names: Vec::new() };
        // `invariant a, b;` has no type, and `precision highp float;` no name.
        while cursor.eat(",") && cursor.word().is_some() {}
        while !cursor.eat(";") {
            let name = self.position(cursor);
            let mut variable = self.declarator(&ty, cursor)?;
            if qualifiers.storage.is_none() && cursor.group("(").is_some() {
                if !cursor.eat(";") {
                    self.check_locals(cursor.group("{").ok_or(Stop::Malformed)?)?;
                    self.found.local_constants = HashMap::new();
                }
                self.found.outline.functions.push(name..self.position(cursor));
                return Ok(());
            }
            let initializer = cursor.eat("=").then(|| cursor.item());
            if qualifiers.storage.is_none() {
                self.check_size(&variable)?;
            }
            if let Some(keyword) = qualifiers.storage {
                require(keyword.text == "uniform")?;
                variable.kind = initializer.map_or(Kind::Loose, |_| Kind::Initialized);
                initializer.inspect(|initializer| size_from(*initializer, &mut variable.lengths));
                self.count(&variable)?;
                self.found.variables.push(variable);
                statement.names.push(name);
            } else if qualifiers.out {
                self.found.outputs.push(variable);
            } else if qualifiers.input && variable.ty == "vec2" && variable.lengths.is_empty() {
                self.count(&variable)?;
                let qualifiers = self.varying_qualifiers(&qualifiers)?;
                self.found.inputs.push(DeclaredInput { name: variable.name, qualifiers });
            } else if let Some(initializer) = initializer.filter(|_| !qualifiers.constant) {
                let end = self.position(cursor);
                self.found.outline.initializers.push(end - initializer.tokens.len()..end);
            } else if let Some(initializer) = initializer
                && let Some(value) = self.evaluate(initializer)?.and_then(|value| value.cast(ty.ty))
            {
                self.found.constants.insert(variable.name, value);
            }
            require(cursor.eat(",") || cursor.peek() == ";")?;
        }
        self.found.outline.uniforms.extend(qualifiers.storage.map(|_| statement));
        Ok(())
    }

    /// A varying's location and interpolation, written so that they mean the same in another stage.
    fn varying_qualifiers(&self, qualifiers: &Qualifiers) -> Result<String, Error> {
        let mut layout = Vec::new();
        for (name, expression) in [("location", qualifiers.location), ("component", qualifiers.component)] {
            let Some(expression) = expression else { continue };
            let as_written = || expression.tokens.iter().flat_map(|token| [token.text, " "]).collect();
            let value = self.evaluate(expression)?.map_or_else(as_written, |number| number.value.to_string());
            layout.push(format!("{name} = {value}"));
        }
        let layout = if layout.is_empty() { String::new() } else { format!("layout({}) ", layout.join(", ")) };
        Ok(layout + &qualifiers.interpolation.join(" "))
    }

    /// The index of the next token, for a cursor that runs to the end of the stage.
    fn position(&self, cursor: &Cursor) -> usize {
        self.length - cursor.tokens.len()
    }

    fn block(&mut self, qualifiers: &Qualifiers<'a, '_>, cursor: &mut Cursor<'a, '_>) -> Result<(), Stop> {
        let (name, body) = cursor.word().zip(cursor.group("{")).ok_or(Stop::Malformed)?;
        let (instance, lengths) = (cursor.word().unwrap_or(name), self.lengths(cursor)?);
        require(cursor.eat(";"))?;
        let Some(keyword) = qualifiers.storage else { return Ok(()) };
        if qualifiers.push_constant {
            return Err(Stop::Refused(name.place.error(format!(
                "no field can feed the `push_constant` block `{}`; declare each member as `uniform TYPE NAME;`, \
                 and mark its field `#[uniform(push)]`",
                shown(name.text)
            ))));
        }
        let layout = qualifiers.layout.or(*self.default_layout(keyword));
        let (record, departure) = self.members(name, body, layout)?;
        let packing = match layout.packing {
            None | Some(Packing::Driver) => Packing::Driver,
            Some(standard) => departure.or(qualifiers.explicit.then_some(Packing::Explicit)).unwrap_or(standard),
        };
        let kind = if keyword.text == "buffer" {
            let binding = qualifiers.binding.map(|binding| self.evaluate(binding)).transpose()?;
            let binding = binding.map(|binding| binding?.value.try_into().ok());
            self.found.storage.push(StorageBlock { name, keyword, binding, lengths: lengths.clone() });
            Kind::StorageBlock(packing)
        } else {
            Kind::UniformBlock(packing)
        };
        let block =
            Declared { name: instance.text, place: instance.place, lengths, kind, ..self.named(name, Some(record)) };
        self.count(&block)?;
        self.found.variables.push(block);
        Ok(())
    }

    /// Records the members of a struct or a block, and says how they depart from the block's packing.
    fn members(
        &mut self,
        name: Token<'a>,
        mut body: Cursor<'a, '_>,
        inherited: Layout,
    ) -> Result<(usize, Option<Packing>), Stop> {
        let (mut members, mut departure) = (Vec::new(), None);
        while !body.is_empty() {
            let (qualifiers, ty) = (self.qualifiers(&mut body), self.ty(&mut body)?);
            if qualifiers.layout.or(inherited).row_major == Some(true) && self.records.has_matrix(&ty) {
                departure = Some(Packing::RowMajor);
            }
            departure = departure.or(qualifiers.explicit.then_some(Packing::Explicit));
            loop {
                let member = self.declarator(&ty, &mut body)?;
                self.count(&member)?;
                members.push(member);
                if !body.eat(",") {
                    break;
                }
            }
            require(body.eat(";"))?;
            while body.eat(";") {}
        }
        require(!members.is_empty())?;
        let record = self.records.add(name.text, members);
        Limit::Nesting("nested structs").check(self.records.all[record].depth, name.place)?;
        Ok((record, departure))
    }

    /// Reads a type, as a variable that has no name yet.
    fn ty(&mut self, cursor: &mut Cursor<'a, '_>) -> Result<Declared<'a>, Stop> {
        let mut name = cursor.word().ok_or(Stop::Malformed)?;
        let record = if name.text == "struct" {
            let tag = cursor.word();
            name = tag.unwrap_or(name);
            let (record, _) = self.members(name, cursor.group("{").ok_or(Stop::Malformed)?, Layout::default())?;
            self.found.structs.extend(tag.map(|tag| (tag.text, record)));
            Some(record)
        } else {
            self.found.structs.get(name.text).copied()
        };
        Ok(Declared { lengths: self.lengths(cursor)?, ..self.named(name, record) })
    }

    fn named(&self, name: Token<'a>, record: Option<usize>) -> Declared<'a> {
        let (ty, certain) = match record {
            Some(record) => (name.text, self.records.all[record].certain),
            None => types::built_in(name.text).map_or((name.text, false), |ty| (ty, true)),
        };
        Declared { name: "", ty, lengths: Vec::new(), record, kind: Kind::Member, certain, place: name.place }
    }

    fn declarator(&mut self, ty: &Declared<'a>, cursor: &mut Cursor<'a, '_>) -> Result<Declared<'a>, Stop> {
        let name = cursor.word().ok_or(Stop::Malformed)?;
        // In `float[2] a[3]`, the name's dimension is the outer one.
        let mut lengths = self.lengths(cursor)?;
        lengths.extend_from_slice(&ty.lengths);
        Ok(Declared { name: name.text, place: name.place, lengths, ..*ty })
    }

    fn lengths(&self, cursor: &mut Cursor) -> Result<Vec<Length>, Error> {
        let mut lengths = Vec::new();
        while let [open, ..] = cursor.tokens
            && let Some(inside) = cursor.group("[")
        {
            lengths.push(match self.evaluate(inside)? {
                Some(Integer { value: value @ 1.., .. }) => Length::Known(value as usize),
                _ if inside.is_empty() => Length::Unsized,
                _ => Length::Unknown,
            });
            Limit::Nesting("array dimensions").check(lengths.len(), open.place)?;
        }
        Ok(lengths)
    }

    fn evaluate(&self, expression: Cursor) -> Result<Option<Integer>, Error> {
        let Found { constants, local_constants, .. } = &self.found;
        evaluate(expression.tokens, &|name| local_constants.get(name).or(constants.get(name)).copied())
    }

    fn qualifiers<'t>(&self, cursor: &mut Cursor<'a, 't>) -> Qualifiers<'a, 't> {
        Qualifiers::read(cursor, |word| self.found.structs.contains_key(word))
    }

    fn default_layout(&mut self, keyword: Token) -> &mut Layout {
        if keyword.text == "buffer" { &mut self.found.buffer_default } else { &mut self.found.uniform_default }
    }

    fn count(&mut self, variable: &Declared) -> Result<(), Error> {
        self.found.declarations += 1;
        Limit::Declarations.check(self.found.declarations, variable.place)
    }
}

/// The search for arrays that are too large for a compiler. Uniforms and blocks are left to the link, which knows the
/// device's limits.
impl<'a> Scanner<'a, '_> {
    fn check_size(&self, variable: &Declared) -> Result<(), Error> {
        check_elements(variable.name, self.records.elements(variable), variable.place)
    }

    fn check_locals(&mut self, mut code: Cursor<'a, '_>) -> Result<(), Stop> {
        while !code.is_empty() {
            if let Some(inner) = code.group("{").or_else(|| code.group("(")) {
                self.check_locals(inner)?;
            } else if types::built_in(code.peek()).is_some() || self.found.structs.contains_key(code.peek()) {
                self.check_local_declaration(&mut code)?;
            } else {
                code.skip();
            }
        }
        Ok(())
    }

    /// Reads a type, and the variables that follow it. A constructor has none.
    fn check_local_declaration(&mut self, code: &mut Cursor<'a, '_>) -> Result<(), Stop> {
        let ty = self.ty(code)?;
        while code.tokens.first().is_some_and(|next| next.class == Class::Word) {
            let variable = self.declarator(&ty, code)?;
            self.check_size(&variable)?;
            if code.eat("=")
                && let initializer = code.item()
                && matches!(ty.ty, "int" | "uint")
                && let Ok(Some(value)) = self.evaluate(initializer)
            {
                self.found.local_constants.insert(variable.name, value);
            }
            if !code.eat(",") {
                break;
            }
        }
        Ok(())
    }

    /// `uniform float a[];` takes its length from the greatest index.
    fn check_implied_lengths(&self, tokens: &[Token], spans: &[usize]) -> Result<(), Error> {
        let is_open = |variable: &&Declared| variable.lengths.first() == Some(&Length::Unsized);
        let open: HashSet<_> = self.found.variables.iter().filter(is_open).map(|variable| variable.name).collect();
        for (position, name) in tokens[..spans.len()].iter().enumerate() {
            if open.contains(name.text)
                && let Some(index) = Cursor::new(&tokens[position + 1..], &spans[position + 1..]).group("[")
                && let Some(Integer { value: index @ 0.., .. }) = self.evaluate(index)?
            {
                check_elements(name.text, (index as usize).saturating_add(1), name.place)?;
            }
        }
        Ok(())
    }
}

fn require(holds: bool) -> Result<(), Stop> {
    if holds { Ok(()) } else { Err(Stop::Malformed) }
}

/// Fills in `[]` from `float[](a, b)` or `{a, b}`.
fn size_from(mut initializer: Cursor, lengths: &mut [Length]) {
    let constructor = initializer.word().is_some() && initializer.peek() == "[";
    while initializer.group("[").is_some() {}
    let list = initializer.group(if constructor { "(" } else { "{" }).filter(|_| initializer.is_empty());
    for (index, length) in lengths.iter_mut().enumerate().filter(|(_, length)| **length == Length::Unsized) {
        *length = list.filter(|_| index == 0).map_or(Length::Unknown, |list| Length::Known(list.items().count()));
    }
}
