//! Writes random nested structs from a fixed seed, for `tests/storage/random_layouts.rs`.
//!
//! A struct's layout is a constant, so random ones have to be compiled. Each comes with GLSL and with a list of its
//! numbers that owe nothing to the library.

use std::fmt::Write;

use fastrand::Rng;

const STRUCTS: usize = 48;

#[derive(Clone)]
enum Ty {
    /// A scalar type, with columns and rows.
    Numeric(&'static str, usize, usize),
    Struct(usize),
    Array(Box<Ty>, usize),
}

struct Generator {
    rng: Rng,
    structs: Vec<Vec<Ty>>,
}

impl Generator {
    fn ty(&mut self, arrays: bool) -> Ty {
        let small: Vec<_> = (0..self.structs.len()).filter(|&index| self.count(&Ty::Struct(index)) <= 24).collect();
        let nested = self.rng.choice(
            small.into_iter().filter(|&index| arrays || self.in_crevice(&Ty::Struct(index))).collect::<Vec<_>>(),
        );
        match (self.rng.usize(..10), nested) {
            (0..=2, _) if arrays => Ty::Array(Box::new(self.ty_but_array()), self.rng.usize(1..=3)),
            (3..=4, Some(index)) => Ty::Struct(index),
            (5..=6, _) => {
                let columns = self.rng.usize(2..=4);
                Ty::Numeric("f32", columns, if arrays { self.rng.usize(2..=4) } else { columns })
            }
            _ => Ty::Numeric(
                ["f32", "i32", "u32", "bool"][self.rng.usize(..3 + usize::from(arrays))],
                1,
                self.rng.usize(1..=4),
            ),
        }
    }

    fn ty_but_array(&mut self) -> Ty {
        std::iter::repeat_with(|| self.ty(true)).find(|ty| !matches!(ty, Ty::Array(..))).unwrap()
    }

    fn count(&self, ty: &Ty) -> usize {
        match ty {
            Ty::Numeric(_, columns, rows) => columns * rows,
            Ty::Struct(index) => self.structs[*index].iter().map(|field| self.count(field)).sum(),
            Ty::Array(element, length) => length * self.count(element),
        }
    }

    fn in_crevice(&self, ty: &Ty) -> bool {
        match *ty {
            Ty::Numeric(scalar, columns, rows) => scalar != "bool" && (columns == 1 || columns == rows),
            Ty::Struct(index) => self.structs[index].iter().all(|field| self.in_crevice(field)),
            Ty::Array(..) => false,
        }
    }

    /// An expression of type `ty`. Each of its numbers is noted in `numbers`, with the GLSL that reads it.
    fn value(&self, ty: &Ty, path: &str, numbers: &mut Vec<(String, usize)>) -> String {
        let list = |items: Vec<String>| items.join(", ");
        match *ty {
            Ty::Numeric(scalar, columns, rows) => {
                let mut number = |path: String| {
                    let value = if scalar == "bool" {
                        usize::from(!numbers.len().is_multiple_of(3))
                    } else {
                        numbers.len() + 1
                    };
                    numbers.push((path, value));
                    if scalar == "bool" { (value == 1).to_string() } else { format!("{value}{scalar}") }
                };
                let mut vector = |path: String| {
                    format!("[{}]", list((0..rows).map(|row| number(format!("{path}[{row}]"))).collect()))
                };
                match (columns, rows) {
                    (1, 1) => number(path.into()),
                    (1, _) => format!("{}.into()", vector(path.into())),
                    _ => {
                        let columns_text =
                            list((0..columns).map(|column| vector(format!("{path}[{column}]"))).collect());
                        if columns == rows {
                            format!("[{columns_text}].into()")
                        } else {
                            format!("uniformly::schema::Matrix([{columns_text}])")
                        }
                    }
                }
            }
            Ty::Struct(index) => {
                let fields = self.structs[index].iter().enumerate();
                format!(
                    "S{index} {{ {} }}",
                    list(
                        fields
                            .map(|(i, ty)| format!("f{i}: {}", self.value(ty, &format!("{path}.f{i}"), numbers)))
                            .collect()
                    )
                )
            }
            Ty::Array(ref element, length) => {
                format!(
                    "[{}]",
                    list((0..length).map(|i| self.value(element, &format!("{path}[{i}]"), numbers)).collect())
                )
            }
        }
    }
}

fn rust(ty: &Ty) -> String {
    match *ty {
        Ty::Numeric(scalar, 1, 1) => scalar.into(),
        Ty::Numeric("bool", _, rows) => format!("uniformly::glam::BVec{rows}"),
        Ty::Numeric(scalar, 1, rows) => format!("mint::Vector{rows}<{scalar}>"),
        Ty::Numeric(_, columns, rows) if columns == rows => format!("mint::ColumnMatrix{rows}<f32>"),
        Ty::Numeric(_, columns, rows) => format!("uniformly::Mat{columns}x{rows}"),
        Ty::Struct(index) => format!("S{index}"),
        Ty::Array(ref element, length) => format!("[{}; {length}]", rust(element)),
    }
}

fn glsl(ty: &Ty) -> String {
    match *ty {
        Ty::Numeric(scalar, 1, rows) => {
            let (single, prefix) = match scalar {
                "f32" => ("float", ""),
                "i32" => ("int", "i"),
                "u32" => ("uint", "u"),
                _ => ("bool", "b"),
            };
            if rows == 1 { single.into() } else { format!("{prefix}vec{rows}") }
        }
        Ty::Numeric(_, columns, rows) => format!("mat{columns}x{rows}"),
        Ty::Struct(index) => format!("S{index}"),
        Ty::Array(ref element, length) => format!("{}[{length}]", glsl(element)),
    }
}

pub fn source() -> Result<String, std::fmt::Error> {
    let mut generator = Generator { rng: Rng::with_seed(0x5eed), structs: Vec::new() };
    let (mut items, mut calls, mut definitions) = (String::new(), String::new(), String::new());
    for index in 0..STRUCTS {
        // Every third keeps to what crevice has.
        let fields: Vec<_> = (0..generator.rng.usize(1..=6)).map(|_| generator.ty(index % 3 != 0)).collect();
        let members: String = fields.iter().enumerate().map(|(i, ty)| format!("{} f{i}; ", glsl(ty))).collect();
        let declared: String = fields.iter().enumerate().map(|(i, ty)| format!("f{i}: {}, ", rust(ty))).collect();
        generator.structs.push(fields);
        writeln!(definitions, "struct S{index} {{ {members}}};")?;

        let (ty, mut numbers) = (Ty::Struct(index), Vec::new());
        let value = generator.value(&ty, "", &mut numbers);
        let twin =
            if generator.in_crevice(&ty) { ", crevice::std140::AsStd140, crevice::std430::AsStd430" } else { "" };
        writeln!(
            items,
            "#[derive(uniformly::Uniforms, Clone, Debug, PartialEq{twin})] struct S{index} {{ {declared}}}"
        )?;
        writeln!(calls, "let value = {value};")?;
        if !twin.is_empty() {
            writeln!(calls, "checker.against_crevice(&value, &{numbers:?});")?;
        }
        writeln!(calls, "checker.against_driver(value, {members:?}, &{numbers:?});")?;
    }
    Ok(format!(
        "{items}const DEFINITIONS: &str = {definitions:?};\nfn check_all(checker: &mut Checker) {{\n{calls}}}\n"
    ))
}
