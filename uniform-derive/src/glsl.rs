//! Reads the struct's GLSL, checks the names, and writes both the text and its declarations as constants.

use std::path::PathBuf;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use uniform_glsl::{Files, Interface, Kind, Length, Program, Report, Stage, Table, Variable};

use crate::{Errors, model::Struct};

pub struct Glsl {
    /// An `Embedded`.
    pub embedded: TokenStream,
    /// A `Table`, if an assertion needs it.
    pub table: Option<TokenStream>,
    /// What a constant must still compare each field with, if anything.
    pub pairings: Vec<Option<Pairing>>,
    /// Whether a constant must look for uniforms that no field feeds, because flattened names are not visible here.
    pub coverage_unchecked: bool,
}

#[derive(Clone)]
pub enum Pairing {
    /// A variable of a built-in type, as its name, type, lengths and place. Most are, and these need no table, which
    /// is slow to compile.
    BuiltIn(TokenStream),
    /// The struct or block at this index of the table.
    Compound(usize),
    /// Whatever its own fields name.
    Flattened,
}

impl Pairing {
    fn with(variable: &Variable, index: usize) -> Self {
        let Variable { name, ty, place, .. } = variable;
        let lengths = lengths_tokens(variable.lengths);
        if variable.is_block() || variable.members.1 > 0 {
            Self::Compound(index)
        } else {
            Self::BuiltIn(quote!(#name, #ty, #lengths, #place))
        }
    }
}

impl Glsl {
    pub fn check(item: &Struct, errors: &mut Errors) -> Option<Self> {
        let attribute = item.attributes.shader.as_ref()?;
        let root = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
        let (mut files, mut stages) = (Files::default(), Vec::new());
        for (stage, path) in &item.attributes.stages {
            match files.load(&root, &path.value()) {
                Ok(name) => stages.push((*stage, name)),
                Err(_) if !root.join(path.value()).exists() => {
                    errors.at(path, format!("cannot find `{}`; paths start at the folder of Cargo.toml", path.value()));
                }
                Err(error) => errors.at(path, error),
            }
        }
        let program = Program { stages: &stages, files: &files, defines: &item.attributes.defines };
        let embedded = embed(&program, &root);
        let mut glsl =
            Self { embedded, table: None, pairings: vec![None; item.fields.len()], coverage_unchecked: false };

        // After an earlier error the names are in doubt, and more messages would only repeat it.
        if errors.is_empty() && item.errors.is_empty() {
            match item.attributes.stages.last() {
                Some((Stage::Fragment | Stage::Compute, path)) => match uniform_glsl::declarations(&program) {
                    Ok(interface) => glsl.compare(item, &interface, path, errors),
                    Err(error) => errors.at(path, error),
                },
                _ => errors.at(attribute, "`#[shader]` needs `fragment = \"..\"` or `compute = \"..\"`"),
            }
        }
        Some(glsl)
    }

    fn compare(&mut self, item: &Struct, interface: &Interface, path: &syn::LitStr, errors: &mut Errors) {
        interface.with_table(|table| {
            // `#include <uniforms>` declares whatever the fields are, so no name can be missing.
            let table = Table { complete: table.complete && !interface.includes_uniforms(), ..*table };
            let scope = table.top_level();
            let mut fed = vec![false; scope.len()];
            let mut look_up = |name: &str, required: bool| match Variable::position(scope, name) {
                Some(index) if std::mem::replace(&mut fed[index], true) => Err(format!(
                    "`{}` ({}) is already fed by a field, or named in `external`",
                    scope[index].name, scope[index].place
                )),
                None if required && table.complete => {
                    Err(Report::text(|report| table.report_undeclared(None, name, report)))
                }
                found => Ok(found.filter(|&index| scope[index].certain)),
            };

            for (field, pairing) in item.fields.iter().zip(&mut self.pairings) {
                if field.attributes.flatten.is_some() {
                    (*pairing, self.coverage_unchecked) = (Some(Pairing::Flattened), true);
                    continue;
                }
                match look_up(&field.name, field.attributes.optional.is_none()) {
                    Ok(Some(twin)) if interface.includes_uniforms() => errors.at(
                        field.name_token(),
                        format!(
                            "`#include <uniforms>` declares `{}`; remove it from {}",
                            field.name, scope[twin].place
                        ),
                    ),
                    Ok(found) => *pairing = found.map(|index| Pairing::with(&scope[index], index)),
                    Err(message) => errors.at(field.name_token(), message),
                }
            }
            for name in &item.attributes.external {
                if let Err(message) = look_up(&name.to_string(), true) {
                    errors.at(name, message);
                }
            }

            // A misspelt field leaves its uniform unfed too, which is the same mistake.
            self.coverage_unchecked &= errors.is_empty();
            if errors.is_empty() && !self.coverage_unchecked {
                for (variable, _) in scope.iter().zip(fed).filter(|(variable, fed)| variable.needs_field() && !fed) {
                    let mut stages = item.attributes.stages.iter().map(|(_, path)| path);
                    let path = stages.find(|path| variable.place.starts_with(&path.value())).unwrap_or(path);
                    errors.at(path, Report::text(|report| variable.report_unfed(report)));
                }
            }
            let needs_table = self.pairings.iter().flatten().any(|pairing| !matches!(pairing, Pairing::BuiltIn(_)));
            self.table = needs_table.then(|| table_tokens(&table));
        });
    }
}

fn embed(program: &Program, root: &std::path::Path) -> TokenStream {
    let stages = program.stages.iter().map(|(stage, name)| {
        let stage = format_ident!("{stage:?}");
        quote!((__private::Stage::#stage, #name))
    });
    // `include_bytes!` is also what makes cargo build again when a file changes.
    let files = program.files.iter().map(|(name, _)| {
        let path = root.join(name).to_string_lossy().into_owned();
        quote!((#name, ::core::include_bytes!(#path)))
    });
    let defines = program.defines.iter().map(|(name, value)| quote!((#name, #value)));
    let root = root.to_string_lossy();
    quote!(__private::Embedded {
        stages: &[#(#stages),*], files: &[#(#files),*], defines: &[#(#defines),*],
        root: __private::Embedded::root(#root),
    })
}

fn lengths_tokens(lengths: &[Length]) -> TokenStream {
    if lengths.is_empty() {
        // The compiler would make each `&[]` a constant of its own.
        return quote!(__private::NO_LENGTHS);
    }
    let lengths = lengths.iter().map(|length| match length {
        Length::Known(length) => quote!(Known(#length)),
        Length::Unsized => quote!(Unsized),
        Length::Unknown => quote!(Unknown),
    });
    quote!(&[#(__private::Length::#lengths),*])
}

fn table_tokens(&Table { origin, variables, uniforms, complete }: &Table) -> TokenStream {
    let variables =
        variables.iter().map(|&Variable { name, ty, lengths, members: (first, count), kind, certain, place }| {
            let lengths = lengths_tokens(lengths);
            let block = |kind, packing| {
                let packing = format_ident!("{packing:?}");
                quote!(#kind(__private::Packing::#packing))
            };
            let kind = match kind {
                Kind::Loose => quote!(Loose),
                Kind::Initialized => quote!(Initialized),
                Kind::Member => quote!(Member),
                Kind::UniformBlock(packing) => block(quote!(UniformBlock), packing),
                Kind::StorageBlock(packing) => block(quote!(StorageBlock), packing),
            };
            quote!(__private::Variable {
                name: #name, ty: #ty, lengths: #lengths, members: (#first, #count),
                kind: __private::Kind::#kind, certain: #certain, place: #place,
            })
        });
    quote!(__private::Table {
        origin: #origin, variables: &[#(#variables),*], uniforms: #uniforms, complete: #complete,
    })
}
